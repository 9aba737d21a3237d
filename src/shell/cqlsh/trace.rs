//! TRACING: the facts that a statement caused, in the words of Cassandra's trace.

use std::rc::Rc;

use super::table::{grid, widest};
use crate::cql::value::{display, temporal};
use crate::model::{NodeId, ReadCommand, ReadTarget, Span, Ticket, Time, Type, mix, sort_by};
use crate::node::{NodeEvent, PaxosStep, ReplicaPlan};
use crate::shell::task::Next;
use crate::sim::{Action, Event, Fact, Hop, Outcome, Party, World};
use crate::storage::{Probe, Read};

const MAX_FACTS: usize = 2000;
/// How long cqlsh goes on waiting for the replicas that did not count.
const MAX_WAIT: Span = Span::seconds(10);
const REQUEST: &str = "Native-Transport-Requests";
const MESSAGING: &str = "Messaging-EventLoop";

#[derive(Clone, Debug)]
pub struct Trace {
    text: Rc<str>,
    ticket: Option<Ticket>,
    facts: Vec<Fact>,
    /// What the client was told, and when.
    answer: Option<(Outcome, Time)>,
}

impl Trace {
    pub fn new(text: Rc<str>) -> Trace {
        Trace { text, ticket: None, facts: Vec::new(), answer: None }
    }

    pub fn observe(&mut self, ticket: Ticket, facts: &[Fact]) {
        let ticket = *self.ticket.get_or_insert(ticket);
        let room = MAX_FACTS - self.facts.len();
        self.facts.extend(facts.iter().filter(|fact| fact.cause == ticket).take(room).cloned());
    }

    /// As in cqlsh, a statement that fails shows no trace.
    pub fn resume(&mut self, outcome: &Outcome, world: &World) -> Next {
        let (outcome, answered) = self.answer.get_or_insert_with(|| (outcome.clone(), world.time())).clone();
        let last_arrival =
            world.in_flight().filter(|(_, cause)| Some(*cause) == self.ticket).map(|(hop, _)| hop.arrives).max();
        match last_arrival.filter(|time| *time - answered < MAX_WAIT && *time > world.time()) {
            _ if outcome.result.is_err() => Next::Done(outcome, String::new()),
            Some(time) => Next::Act(Action::Run(time - world.time())),
            None => Next::Done(outcome, self.table(world)),
        }
    }

    fn table(&self, world: &World) -> String {
        let mut lines = Lines { world, lines: Vec::new(), at: (Time(0), NodeId(1)) };
        for fact in &self.facts {
            match &fact.event {
                Event::Sent(hop) => lines.hop(
                    hop,
                    &self.text,
                    self.facts.iter().any(|other| matches!(&other.event, Event::Lost(lost) if lost == hop)),
                ),
                Event::Node(node, event) => lines.at(fact.time, *node).event(event),
                _ => {}
            }
        }
        let mut lines = lines.lines;
        sort_by(&mut lines, |a, b| a.0.cmp(&b.0));
        let row = |(time, node, activity): &(Time, NodeId, String)| {
            let wall = world.now_on(*node).wall.0 - (world.time() - *time).0;
            let stamp = temporal::timestamp_text(wall / 1000, ' ', &format!("{:03}", wall % 1000));
            let elapsed = (*time - lines.iter().find(|line| line.1 == *node).map_or(*time, |first| first.0)).0;
            let activity = display(&Type::Text, &activity.as_str().into());
            [activity, stamp, node.address().to_string(), elapsed.to_string(), "127.0.0.1".into()].map(Some).to_vec()
        };
        let rows: Vec<_> = lines.iter().map(row).collect();
        let start = world.now().wall.0 - (world.time() - self.facts.first().map_or(world.time(), |fact| fact.time)).0;
        let id = temporal::timeuuid(start * 10, mix(world.seed(), start as u64) >> 2 | 1 << 63);
        let mut text = format!("\nTracing session: {}\n\n", display(&Type::Timeuuid, &id));
        let names = ["activity", "timestamp", "source", "source_elapsed", "client"].map(String::from);
        grid(&names, &rows, widest(rows.len() * names.len()), &mut text);
        if self.facts.len() == MAX_FACTS {
            text += &format!("The trace stops after {MAX_FACTS} events.\n");
        }
        text + "\n"
    }
}

fn endpoint(node: NodeId) -> String {
    format!("/{}:7000", node.address())
}

struct Lines<'a> {
    world: &'a World,
    lines: Vec<(Time, NodeId, String)>,
    at: (Time, NodeId),
}

impl Lines<'_> {
    fn at(&mut self, time: Time, node: NodeId) -> &mut Self {
        self.at = (time, node);
        self
    }

    /// `stage` is the thread pool that would do it.
    fn add(&mut self, stage: &str, activity: &str) {
        let activity = if stage.is_empty() { activity.into() } else { format!("{activity} [{stage}]") };
        self.lines.push((self.at.0, self.at.1, activity));
    }

    fn hop(&mut self, hop: &Hop, statement: &str, lost: bool) {
        match (hop.from, hop.to, hop.verb) {
            (Party::Client, Party::Node(to), _) if !lost => {
                self.at(hop.arrives, to).add("", "Execute CQL3 query");
                self.add(REQUEST, &format!("Parsing {statement}"));
                self.add(REQUEST, "Preparing statement");
            }
            (Party::Node(from), Party::Client, _) => self.at(hop.departs, from).add("", "Request complete"),
            (Party::Node(from), Party::Node(to), Some(verb)) if from != to => {
                self.at(hop.departs, from);
                if verb.is_reply() {
                    let reads = verb.name().starts_with("READ_RSP") || verb.name().starts_with("RANGE");
                    self.add(
                        if reads { "ReadStage" } else { "MutationStage" },
                        &format!("Enqueuing response to {}", endpoint(to)),
                    );
                }
                self.add(MESSAGING, &format!("Sending {} message to {}", verb.name(), endpoint(to)));
                if !lost && hop.arrives <= self.world.time() {
                    self.at(hop.arrives, to)
                        .add(MESSAGING, &format!("{} message received from {}", verb.name(), endpoint(from)));
                    if verb.is_reply() {
                        self.add("RequestResponseStage", &format!("Processing response from {}", endpoint(from)));
                    }
                }
            }
            _ => {}
        }
    }

    fn event(&mut self, event: &NodeEvent) {
        match event {
            NodeEvent::Writing { .. } => self.add(REQUEST, "Determining replicas for mutation"),
            NodeEvent::Reading { command, plan } => self.reading(command, plan),
            NodeEvent::Read { command, read, .. } => self.read(command, read),
            NodeEvent::Applied(mutation) => {
                let schema = self.world.schema();
                let Some(table) = schema.table_by_id(mutation.table) else { return };
                if schema.keyspace(&table.keyspace).is_some_and(|keyspace| keyspace.durable_writes) {
                    self.add("MutationStage", "Appending to commitlog");
                }
                self.add("MutationStage", &format!("Adding to {} memtable", table.name));
            }
            NodeEvent::Speculated { replica } => {
                self.add(REQUEST, &format!("speculating read retry on {}", endpoint(*replica)))
            }
            NodeEvent::DigestMismatch => self.add(REQUEST, "Digest mismatch"),
            NodeEvent::ReadRepair { replica } => {
                self.add(REQUEST, &format!("Sending read-repair-mutation to {}", endpoint(*replica)))
            }
            NodeEvent::HintStored { target } => {
                self.add("MutationStage", &format!("Adding hints for [{}]", endpoint(*target)))
            }
            NodeEvent::Failed(message) => self.add("ReadStage", message),
            NodeEvent::Paxos { step, ballot } => {
                self.add(REQUEST, &paxos_activity(*step).replace("{}", &ballot.0.to_string()))
            }
            _ => {}
        }
    }

    fn reading(&mut self, command: &ReadCommand, plan: &ReplicaPlan) {
        for (index, replica) in plan.contacted.iter().enumerate() {
            match command.target {
                ReadTarget::Range(_) => self.add(REQUEST, &format!("Enqueuing request to {}", endpoint(*replica))),
                ReadTarget::Key(_) if *replica == self.at.1 => {}
                ReadTarget::Key(_) => self.add(
                    REQUEST,
                    &format!("reading {} from {}", if index == 0 { "data" } else { "digest" }, endpoint(*replica)),
                ),
            }
        }
    }

    fn read(&mut self, command: &ReadCommand, read: &Read) {
        let partitioner = self.world.ring().partitioner();
        let mut add = |activity: String| self.add("ReadStage", &activity);
        let (probes, opened) = (&read.probes, read.probes.count(Probe::Read));
        if let ReadTarget::Range(range) = command.target {
            let bound = |token| {
                if partitioner.parse_token(&format!("{token}")).is_some() { token } else { partitioner.minimum() }
            };
            add(format!(
                "Executing seq scan across {opened} sstables for ({}, {}]",
                bound(range.start),
                bound(range.end)
            ));
        } else {
            add(format!("Executing single-partition query on {}", command.table.name));
            add("Acquiring sstable references".into());
            let candidates = probes.sstables.len() as u32 - probes.count(Probe::OutOfRange);
            add(format!(
                "Skipped {}/{candidates} non-slice-intersecting sstables, included 0 due to tombstones",
                probes.count(Probe::OutOfSlice)
            ));
            for (generation, probe) in &probes.sstables {
                match probe {
                    Probe::BloomNo => add(format!("Bloom filter allows skipping sstable {generation}")),
                    Probe::FalsePositive => add(format!(
                        "Partition index lookup complete (bloom filter false positive) for sstable {generation}"
                    )),
                    Probe::Read => add(format!("Partition index found for sstable {generation}")),
                    Probe::OutOfRange | Probe::OutOfSlice | Probe::Superseded => {}
                }
            }
            add(format!("Merged data from memtables and {opened} sstables"));
        }
        add(format!("Read {} live rows and {} tombstone cells", read.live_rows, read.tombstones));
    }
}

/// `{}` stands for the ballot.
fn paxos_activity(step: PaxosStep) -> &'static str {
    match step {
        PaxosStep::Prepare => "Preparing {}",
        PaxosStep::Preempted => "Some replicas have already promised a higher ballot than ours; aborting",
        PaxosStep::FinishOther => "Finishing incomplete paxos round {}",
        PaxosStep::CatchUp => "Repairing replicas that missed the most recent commit",
        PaxosStep::Read => "Reading existing values for CAS precondition",
        PaxosStep::Propose => "CAS precondition is met; proposing client-requested updates for {}",
        PaxosStep::ProposeEmpty => "Proposing an empty update for {}",
        PaxosStep::Commit => "Committing proposal {}",
    }
}
