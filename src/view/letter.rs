//! A message in flight, opened: what it carries, and the way to drop it.

use super::caption::Caption;
use super::choices::Choice;
use super::contents::{key_text, mutation_text, partition_text};
use super::player::{Player, SLICE};
use super::shape::Point;
use super::statements::{calls, rows_text};
use super::words::{self, clipped, duration, party, size, stamp};
use crate::gossip::Gossip;
use crate::model::{ReadCommand, ReadTarget, Span, Table, TableId, Time, Timestamp, sort_by};
use crate::node::{Answer, Message, NodeEvent, Proposal, Reply, Request, Response, Task, Verb};
use crate::sim::{Cargo, Event, Hop, Party, World};

/// How near to a message a press must be, in pixels.
const REACH: f32 = 22.0;
/// The most of a list, such as a batch's mutations, that is written out.
const LISTED: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Letter {
    pub hop: Hop,
    pub fields: Fields,
    /// The script that drops it, or why none can.
    pub drop: Result<String, &'static str>,
    /// How many messages are in flight, this one included.
    pub among: usize,
    /// It is in the lower half of the stage, so the card goes above.
    pub low: bool,
}

type Fields = Vec<(&'static str, String)>;

impl Hop {
    pub fn name(&self) -> &'static str {
        self.verb.map_or(if self.to == Party::Client { "RESULT" } else { "QUERY" }, Verb::name)
    }

    pub fn label(&self) -> String {
        t!("{verb} from {from} to {to}", verb = self.name(), from = party(self.from), to = party(self.to))
    }

    pub(super) fn midway(&self) -> Time {
        self.departs + Span((self.arrives - self.departs).0 / 2)
    }
}

fn table_name(table: TableId, world: &World) -> String {
    world.schema().table_by_id(table).map_or("?".into(), |table| format!("{}.{}", table.keyspace, table.name))
}

fn read(command: &ReadCommand, digest: bool) -> Fields {
    let target = match &command.target {
        ReadTarget::Key(key) => (t!("Key"), clipped(&key_text(&command.table, key), 60)),
        ReadTarget::Range(range) => {
            (t!("Tokens"), format!("{} … {}", words::token(range.start), words::token(range.end)))
        }
    };
    let wanted = if digest { t!("only a digest") } else { t!("the data") };
    vec![(t!("Table"), command.table.name.to_string()), target, (t!("Asks for"), wanted.into())]
}

fn proposal(proposal: &Proposal, world: &World) -> String {
    proposal.update.as_ref().map_or(t!("no change").into(), |update| mutation_text(update, world))
}

/// To the microsecond, since ballots that compete are close.
fn ballot(ballot: Timestamp) -> (&'static str, String) {
    (t!("Ballot"), format!("{} ({})", ballot.0, stamp(ballot)))
}

fn request(request: &Request, world: &World) -> Fields {
    let write = |mutation| (t!("Write"), mutation_text(mutation, world));
    let count = |n: usize| (t!("In all"), plural!("{n} write", "{n} writes", n));
    let about = |text: &str| vec![(t!("Asks for"), text.to_string())];
    match request {
        Request::Mutate { mutation, forward } => {
            let forward = forward.iter().map(|nodes| (t!("Pass on to"), words::nodes(nodes)));
            [write(mutation)].into_iter().chain(forward).collect()
        }
        Request::ReadRepair(mutation) | Request::Counter(mutation, _) => vec![write(mutation)],
        Request::Read { command, digest } => read(command, *digest),
        Request::Hints { hints, .. } => {
            hints.iter().take(LISTED).map(|hint| write(&hint.mutation)).chain([count(hints.len())]).collect()
        }
        Request::BatchStore(_, all) => {
            all.iter().take(LISTED).map(|one| write(one)).chain([count(all.len())]).collect()
        }
        Request::BatchRemove(_) => about(t!("the batch to be forgotten, since it is written")),
        Request::SchemaPush(schema) => vec![(t!("Schema"), schema.version().to_string())],
        Request::SchemaPull => about(t!("the schema")),
        Request::Truncate(table) => vec![(t!("Table"), table_name(*table, world))],
        Request::Prepare(offer) => {
            [vec![ballot(offer.ballot)], about(t!("a promise to refuse older ballots"))].concat()
        }
        Request::Propose(offer) | Request::Commit(offer) => {
            vec![ballot(offer.ballot), (t!("Write"), proposal(offer, world))]
        }
        Request::Stream(_, number) => about(&t!("chunk {number} of a stream", number)),
        Request::Run(task) => match &**task {
            Task::Fetch(session) => about(&t!("a stream to be fetched from {node}", node = session.source)),
            Task::Validate(table, ranges) => {
                let trees = plural!("{n} Merkle tree", "{n} Merkle trees", n = ranges.len());
                vec![(t!("Table"), table_name(*table, world)), (t!("Asks for"), trees)]
            }
        },
    }
}

fn reply(reply: &Reply, table: Option<&Table>, world: &World) -> Fields {
    let says = |text: &str| vec![(t!("Says"), text.to_string())];
    match reply {
        Reply::Done => says(t!("done")),
        Reply::Working => says(t!("still working")),
        Reply::Failure(error) => vec![(t!("Failure"), clipped(&error.message, 160))],
        Reply::Data(read) => {
            let found = table.into_iter().flat_map(|table| {
                let partitions = read.response.partitions.iter().take(LISTED);
                partitions.map(|partition| (t!("Holds"), partition_text(table, partition, world)))
            });
            found.chain([(t!("In all"), plural!("{n} row", "{n} rows", n = read.live_rows))]).collect()
        }
        Reply::Digest(digest) => vec![(t!("Digest"), format!("{:032x}", u128::from_be_bytes(*digest)))],
        Reply::Schema(schema) => vec![(t!("Schema"), schema.version().to_string())],
        Reply::Promise(promise) => {
            let mut fields =
                says(if promise.promised { t!("promised") } else { t!("refused: it has promised a newer ballot") });
            fields.push(ballot(promise.state.ballot));
            fields.extend(promise.state.accepted.iter().map(|offer| (t!("Has accepted"), proposal(offer, world))));
            fields
        }
        Reply::Accepted(true) => says(t!("accepted")),
        Reply::Accepted(false) => says(t!("refused: it has promised a newer ballot")),
        Reply::Chunk(_, None) => says(t!("the stream is at its end")),
        Reply::Chunk(_, Some(part)) => {
            let partitions = plural!("{n} partition", "{n} partitions", n = part.1.partitions);
            let holds = format!("{partitions} ({})", size(part.1.bytes.len() as u64));
            vec![(t!("Table"), table_name(part.0, world)), (t!("Holds"), holds)]
        }
        Reply::Trees(trees) => {
            let roots = trees.iter().take(LISTED).map(|tree| (t!("Root hash"), format!("{:032x}", tree.level(0)[0])));
            roots.chain([(t!("In all"), plural!("{n} Merkle tree", "{n} Merkle trees", n = trees.len()))]).collect()
        }
    }
}

fn gossip(gossip: &Gossip) -> Fields {
    let said = match gossip {
        Gossip::Syn(digests) => {
            let known = digests.iter().enumerate().filter(|(_, digest)| digest.generation > 0);
            let versions: Vec<_> = known.map(|(node, digest)| format!("n{node}:{}", digest.version)).collect();
            return vec![(t!("Versions it knows"), clipped(&versions.join(" "), 120))];
        }
        Gossip::Ack(_) | Gossip::Ack2(_) => {
            let [news, wanted] = [false, true].map(|wanted| words::nodes(&gossip.endpoints(wanted)));
            return vec![(t!("News of"), news), (t!("Asks about"), wanted)];
        }
        Gossip::Echo => t!("are you there?"),
        Gossip::EchoReply => t!("I am here"),
        Gossip::Shutdown(_) => t!("I am shutting down"),
    };
    vec![(t!("Says"), said.into())]
}

impl Player {
    pub(super) fn letter(&self) -> Option<Letter> {
        let (hop, world, history) = (self.choices.message?, self.world(), self.session().history());
        let (_, cause) = world.in_flight().find(|(other, _)| *other == hop)?;
        let table = || {
            history.facts().rev().take(2000).filter(|fact| fact.cause == cause).find_map(|fact| match &fact.event {
                Event::Node(_, NodeEvent::Reading { command, .. }) => Some(&*command.table),
                _ => None,
            })
        };
        let mut fields = match world.cargo(&hop)? {
            Cargo::Message(Message::Gossip(said)) => gossip(said),
            Cargo::Message(Message::Request { request: asked, .. }) => request(asked, world),
            Cargo::Message(Message::Reply { reply: answer, .. }) => reply(answer, table(), world),
            Cargo::Query(query) => {
                let stamped = query.timestamp.map(|timestamp| (t!("Timestamp"), stamp(timestamp)));
                [(t!("Level"), query.consistency.to_string())].into_iter().chain(stamped).collect()
            }
            Cargo::Answer(Ok(Answer { response: Response::Rows(rows, _), .. })) => vec![(t!("Holds"), rows_text(rows))],
            Cargo::Answer(Ok(_)) => vec![(t!("Says"), t!("done").into())],
            Cargo::Answer(Err(error)) => vec![(t!("Failure"), clipped(&error.message, 160))],
        };
        let call =
            calls(history, None).take_while(|call| call.ticket >= cause).take(1000).find(|call| call.ticket == cause);
        fields.extend(call.map(|call| (t!("Statement"), call.public_text(world))));
        fields.push((t!("Arrives in"), duration((hop.arrives - world.time()).max(Span(100)))));
        let is_ahead = |(other, _): (Hop, _)| {
            (other.from, other.to, other.verb) == (hop.from, hop.to, hop.verb)
                && other.arrives < hop.arrives
                && !world.network().is_dropped(&other)
        };
        let drop = match (hop.verb, hop.from, hop.to) {
            _ if world.network().is_dropped(&hop) => Err(t!("It has been dropped, and will never arrive.")),
            (Some(_), from, to) if from == to => Err(t!("It never leaves the node.")),
            (Some(_), ..) if world.in_flight().any(is_ahead) => {
                Err(t!("One like it is ahead, and must arrive or be dropped first."))
            }
            (Some(verb), Party::Node(from), Party::Node(to)) => Ok(format!("drop {} from {from} to {to}", verb.name())),
            _ => Err(t!("Only messages between nodes can be dropped.")),
        };
        let layout = &self.stage.layout;
        let low = layout
            .route(hop.from, hop.to)
            .is_some_and(|route| route.at(hop.progress(world.time())).y > layout.centre.y);
        Some(Letter { hop, fields, drop, among: world.in_flight().count(), low })
    }

    /// Pauses on a message. For one that has arrived, that means going back to when it was halfway.
    pub(super) fn open_message(&mut self, hop: Option<Hop>) {
        if let Some(hop) = hop {
            self.play(false);
            if self.world().cargo(&hop).is_none() {
                self.seek(hop.midway());
            }
        }
        self.choices.message = hop;
    }

    /// A press on the stage takes the nearest message within reach. One that moves may just have left the spot.
    pub(super) fn press(&mut self, point: Point) {
        let (now, mut targets) = (self.world().time(), self.stage.targets.clone());
        for (_, hop) in self.stage.targets.iter().filter(|(_, hop)| self.playing && hop.arrives > now) {
            let route = self.stage.layout.route(hop.from, hop.to);
            targets.extend(
                route.iter().flat_map(|route| {
                    [0.1, 0.2, 0.3].map(|back| (route.at((hop.progress(now) - back).max(0.0)), *hop))
                }),
            );
        }
        let near = targets.into_iter().map(|(at, hop)| ((at - point).length(), hop)).filter(|(far, _)| *far < REACH);
        self.apply(Choice::Message(near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hop)| hop)).into());
    }

    /// Opens the next of the messages in flight. With none, it first waits for one.
    pub(super) fn catch(&mut self) {
        self.play(false);
        for _ in 0..SLICE {
            let mut hops: Vec<Hop> = self.world().in_flight().map(|(hop, _)| hop).collect();
            sort_by(&mut hops, |a, b| (a.arrives, a.label()).cmp(&(b.arrives, b.label())));
            let open = hops.iter().position(|hop| Some(*hop) == self.choices.message);
            if let Some(&hop) = hops.get(open.map_or(0, |place| (place + 1) % hops.len())) {
                if open.is_none() {
                    self.run.session.advance(hop.midway(), &mut { SLICE });
                    self.absorb(false);
                }
                return self.open_message(Some(hop));
            }
            self.run.session.step();
            self.absorb(false);
        }
        self.say(Caption::from(t!("No message is being sent.").to_string()));
    }

    /// The caption for a step that led to no news.
    pub(super) fn of_step(&self) -> Option<Caption> {
        let now = self.world().time();
        Some(match self.last_fact.as_ref().filter(|fact| fact.time == now)?.event {
            Event::Sent(hop) => {
                let text =
                    t!("{from} sends {verb} to {to}.", from = party(hop.from), verb = hop.name(), to = party(hop.to));
                Caption::offering(text, t!("Open it"), Choice::Message(Some(hop)).into())
            }
            Event::Lost(hop) => t!("{message} is lost.", message = hop.label()).into(),
            _ => return None,
        })
    }
}
