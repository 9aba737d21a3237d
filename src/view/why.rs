//! "Why did I get this?" in sentences, each with the moment that it speaks of.

use std::rc::Rc;

use super::contents::{entries, key_text};
use super::holdings::Holdings;
use super::intent::{Control, Intent};
use super::player::Player;
use super::words::{self, Tone, clipped, clock, duration, nodes};
use crate::check::{Influence, Write};
use crate::model::{Consistency, ErrorKind, NodeId, Second, Span, Ticket, Time, WriteType};
use crate::node::{NodeEvent, PaxosStep, ReplicaPlan};
use crate::session::{Change, Culprit, Explanation, Gap, Hint, Moment, Reason, Story};
use crate::sim::{Event, Outcome, Party, Product, World};

/// A scan asks range after range, and the first few stand for the rest.
const MAX_STEPS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Why {
    pub statement: Link,
    pub outcome: String,
    pub tone: Tone,
    /// Where the result came from, or what was in its way.
    pub reasons: Vec<Reasoning>,
    /// What the coordinator did.
    pub steps: Vec<Reasoning>,
    pub holdings: Option<Holdings>,
    /// Changes that could alter the outcome.
    pub offers: Vec<Control>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reasoning {
    pub text: String,
    pub tone: Tone,
    pub link: Option<Link>,
}

/// A moment on the timeline, and the statement that was run then, if any.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub time: Time,
    pub clock: String,
    pub quote: String,
}

struct Writer<'a> {
    explanation: &'a Explanation,
    points: Vec<Reasoning>,
    culprits: Vec<Culprit>,
}

impl Writer<'_> {
    fn link(&self, time: Time, quote: &str) -> Link {
        Link { time, clock: clock(self.explanation.elapsed_at(time)), quote: clipped(quote, 160) }
    }

    fn say(&mut self, text: impl Into<String>, tone: Tone, link: Option<Link>) {
        self.points.push(Reasoning { text: text.into(), tone, link });
    }

    fn cite(&mut self, text: impl Into<String>, tone: Tone, write: &Write) {
        self.say(text, tone, Some(self.link(write.statement.time, &write.statement.text)));
    }

    fn blame(&mut self, text: impl Into<String>, culprit: Option<&Culprit>) {
        self.say(text, Tone::Plain, culprit.map(|culprit| self.link(culprit.time, &culprit.text)));
        self.culprits.extend(culprit.filter(|culprit| !self.culprits.contains(culprit)).cloned());
    }

    /// Whether the replicas gave more rows than the result has, as under a filter or an aggregate.
    fn is_sifted(&self) -> bool {
        let request = &self.explanation.request;
        let live = request.events().map(|(.., event)| match event {
            NodeEvent::Resolved { command, response, .. } => response.live_rows(command.now) as usize,
            _ => 0,
        });
        !matches!(request.outcome(), Some((_, Outcome { result: Ok(Product::Rows(rows)), .. })) if rows.rows.len() >= live.sum())
    }

    fn gaps(&mut self, gaps: &[Gap]) {
        let is_alike = |a: &Gap, b: &Gap| (a.reason, &a.culprit, &a.hint) == (b.reason, &b.culprit, &b.hint);
        for (index, gap) in gaps.iter().enumerate() {
            if gaps[..index].iter().any(|earlier| is_alike(earlier, gap)) {
                continue;
            }
            let alike: Vec<NodeId> =
                gaps.iter().filter(|other| is_alike(other, gap)).map(|other| other.replica).collect();
            let nodes = nodes(&alike);
            self.blame(gap_text(gap.reason, &nodes), gap.culprit.as_ref());
            match &gap.hint {
                Some(Hint::Stored) => self.blame(t!("The coordinator stored a hint for {nodes}.", nodes), None),
                Some(Hint::Skipped(None)) => self.blame(
                    t!("No hint was kept for {nodes}: hints were off, or the hint window had passed.", nodes),
                    None,
                ),
                Some(Hint::Skipped(switch)) => {
                    self.blame(t!("No hint was kept for {nodes}, because hints were off.", nodes), switch.as_ref())
                }
                None => {}
            }
        }
    }

    fn story(&mut self, Story { influence, gaps, clock }: &Story) {
        match influence {
            Influence::Source(write) => match write.error {
                Some(error) => {
                    let text = t!(
                        "The result shows a write that ended in {error}. A failed write is never rolled back.",
                        error = error.name()
                    );
                    self.cite(text, Tone::Warning, write);
                }
                None if self.is_sifted() => {
                    self.cite(t!("The rows that were read hold this write."), Tone::Plain, write)
                }
                None => self.cite(t!("The result shows this write."), Tone::Plain, write),
            },
            Influence::Expired(write) => self.cite(t!("The TTL of this write had run out."), Tone::Warning, write),
            Influence::Missed(write, sources, _) => {
                let nodes = nodes(sources);
                let text = match write.error {
                    Some(error) => t!(
                        "The answer of {nodes} lacks a write that ended in {error}. Another replica may have it.",
                        nodes,
                        error = error.name()
                    ),
                    None => t!("The result is stale: the answer of {nodes} lacks this write.", nodes),
                };
                self.cite(text, Tone::Bad, write);
            }
            Influence::Beaten(loser, winner) => self.contest(loser, winner, clock.as_ref()),
        }
        self.gaps(gaps);
    }

    fn contest(&mut self, loser: &Write, winner: &Write, clock: Option<&Culprit>) {
        let stamp = |write: &Write| write.mutation.update.timestamp_range().map_or(0, |(_, newest)| newest.0);
        let behind = Span(stamp(winner).saturating_sub(stamp(loser)));
        let text = match lost_places(loser, winner, &self.explanation.world) {
            Some(cells) => t!("This write was accepted, but had no effect on {cells}.", cells),
            None => t!("This write was accepted, and had no effect.").into(),
        };
        self.cite(text, Tone::Bad, loser);
        let text = match behind {
            Span::ZERO => t!("It lost to an earlier write with the same timestamp. A tombstone wins a tie, then a TTL, then the greater value.").into(),
            _ => t!("It lost to an earlier write whose timestamp is greater by {time}.", time = duration(behind)),
        };
        self.cite(text, Tone::Plain, winner);
        if clock.is_some() {
            self.blame(t!("One of the two was stamped by a wrong clock."), clock);
        }
    }

    fn steps(&mut self) {
        let Explanation { request, world, .. } = self.explanation;
        let is_paxos = request.events().any(|(.., event)| matches!(event, NodeEvent::Paxos { .. }));
        for fact in &request.facts {
            let (text, tone) = match &fact.event {
                Event::Node(node, event) => match event {
                    NodeEvent::Writing { plan, .. } if plan.live.is_empty() => (
                        t!("{node} believed every replica down: {nodes}.", node, nodes = nodes(&plan.natural)),
                        Tone::Warning,
                    ),
                    NodeEvent::Writing { mutation, plan } => {
                        let key = world
                            .schema()
                            .table_by_id(mutation.table)
                            .map(|table| key_text(table, &mutation.update.key));
                        let text = t!(
                            "{node} sent the write of “{key}” to every replica that it believed up: {nodes}.",
                            node,
                            key = clipped(&key.unwrap_or_default(), 24),
                            nodes = nodes(&plan.live)
                        );
                        (words::sentences([text, requirement(plan)]), Tone::Plain)
                    }
                    NodeEvent::Reading { plan, .. } => {
                        let text = t!(
                            "{node} asked the nearest that it believed up: {nodes}.",
                            node,
                            nodes = nodes(&plan.contacted)
                        );
                        (words::sentences([requirement(plan), text]), Tone::Plain)
                    }
                    NodeEvent::Unavailable(plan) => {
                        let text = t!("{node} believed too few up, and sent nothing.", node);
                        (words::sentences([requirement(plan), text]), Tone::Bad)
                    }
                    NodeEvent::Counted { from, got, required } if got <= required && !is_paxos => {
                        (t!("{from} replied: {got} of {required}.", from, got, required), Tone::Quiet)
                    }
                    event => match aside(*node, event) {
                        Some(text) => (text, Tone::Warning),
                        None => continue,
                    },
                },
                Event::Retried { consistency } => {
                    (t!("The driver tried again, at {consistency}.", consistency), Tone::Warning)
                }
                Event::Forgiven => {
                    (t!("The write timed out, and the driver's policy called that success.").into(), Tone::Warning)
                }
                _ => continue,
            };
            if self.points.len() < MAX_STEPS {
                let clock = format!("+{}", duration(fact.time - request.started));
                self.say(text, tone, Some(Link { clock, ..self.link(fact.time, "") }));
            }
        }
    }
}

/// The cells in which one write gave way to another, unless that is all of them.
fn lost_places(loser: &Write, winner: &Write, world: &World) -> Option<String> {
    let (table, mut both) = (world.schema().table_by_id(loser.mutation.table)?, loser.mutation.update.clone());
    both.merge(winner.mutation.update.clone());
    let [own, left] = [&loser.mutation.update, &both].map(|partition| entries(table, partition, 100, Second(0)));
    let lost: Vec<&str> = own.iter().filter(|entry| !left.contains(entry)).map(|entry| &*entry.place).collect();
    (!lost.is_empty() && lost.len() < own.len()).then(|| clipped(&lost.join(", "), 80))
}

fn gap_text(reason: Reason, nodes: &str) -> String {
    match reason {
        Reason::NotAReplica => t!("It was never sent to {nodes}, which took on the key only later.", nodes),
        Reason::BelievedDown => t!("The coordinator believed {nodes} down, and sent nothing there.", nodes),
        Reason::RequestLost => t!("It never reached {nodes}.", nodes),
        Reason::ReplyLost => t!("It reached {nodes}, but the reply was lost.", nodes),
        Reason::Late => t!("It had not been answered by {nodes} yet.", nodes),
        Reason::Purged => {
            t!("Its tombstone did reach {nodes}, and was forgotten there once gc_grace_seconds had passed.", nodes)
        }
        Reason::Forgot => t!("It did reach {nodes}, and was lost there.", nodes),
    }
}

fn requirement(plan: &ReplicaPlan) -> String {
    t!(
        "The replicas are {nodes}, and {level} needs {required}.",
        nodes = nodes(&plan.natural),
        level = plan.consistency,
        required = plan.required
    )
}

/// What a coordinator does only now and then.
fn aside(node: NodeId, event: &NodeEvent) -> Option<String> {
    Some(match event {
        NodeEvent::Speculated { replica } => t!("A reply was slow, so {node} asked {replica} as well.", node, replica),
        NodeEvent::DigestMismatch => t!("The digests differed, so {node} asked each for its data.", node),
        NodeEvent::ReadRepair { replica } => t!("{node} repaired {replica} before it answered.", node, replica),
        NodeEvent::Failed(reason) => t!("{node} failed: {reason}", node, reason = clipped(reason, 160)),
        NodeEvent::Paxos { step: PaxosStep::Prepare, .. } => t!("{node} began a round of Paxos.", node),
        NodeEvent::Paxos { step: PaxosStep::Preempted, .. } => {
            t!("Another coordinator's ballot was higher, so {node} backed off.", node)
        }
        NodeEvent::Paxos { step: PaxosStep::FinishOther, .. } => {
            t!("{node} first finished a proposal that another had left.", node)
        }
        NodeEvent::Paxos { step: PaxosStep::Propose, .. } => {
            t!("The condition held, so {node} proposed the write.", node)
        }
        NodeEvent::Paxos { step: PaxosStep::ProposeEmpty, .. } => {
            t!("There was nothing to write, so {node} proposed no change.", node)
        }
        _ => return None,
    })
}

/// The first sentence, unless the writes behind the result speak for themselves.
fn verdict(explanation: &Explanation, outcome: &Outcome) -> Option<String> {
    let request = &explanation.request;
    let has = |test: fn(&NodeEvent) -> bool| request.events().any(|(.., event)| test(event));
    let has_plan = request.plans().next().is_some();
    let asks_peers = request
        .facts
        .iter()
        .any(|fact| matches!(fact.event, Event::Sent(hop) if hop.from != Party::Client && hop.to != Party::Client));
    Some(match &outcome.result {
        Err(error) => match error.kind {
            ErrorKind::Unavailable(short) if short.consistency == Consistency::EachQuorum => t!(
 "EACH_QUORUM needs a quorum in every datacenter. In one that is {required}, and the coordinator believed in only {got}.",
 required = short.required, got = short.got
),
ErrorKind::WriteTimeout(_, WriteType::Cas) if !has(|event| matches!(event, NodeEvent::Paxos { step: PaxosStep::Propose, .. })) => {
 t!("Paxos ran out of time before this write was proposed, so it cannot take effect. The client cannot know that.").into()
}
ErrorKind::WriteTimeout(_, WriteType::Cas) => {
 t!("Paxos ran out of time after this write was proposed. If a replica accepted it, a later round may still commit it.").into()
}
ErrorKind::WriteTimeout(_, WriteType::BatchLog) => {
 t!("The batch log was not stored in time, so none of the writes was sent. A copy that was stored will be replayed.").into()
}
ErrorKind::Truncate => t!("TRUNCATE needs every node of the ring, and not all answered.").into(),
ErrorKind::Unavailable(short) => t!(
                "{level} needs {required} replicas, and the coordinator believed in only {got}. Nothing was read or written.",
                level = short.consistency,
                required = short.required,
                got = short.got
            ),
            ErrorKind::WriteTimeout(short, _) => t!(
                "Only {got} of the {required} replicas needed answered in time. The write is not undone, and may still be read.",
                got = short.got,
                required = short.required
            ),
            ErrorKind::ReadTimeout(short) => {
                t!(
                    "Only {got} of the {required} replicas needed answered in time.",
                    got = short.got,
                    required = short.required
                )
            }
            ErrorKind::NoHostAvailable => t!("The client could reach no coordinator.").into(),
            ErrorKind::OperationTimedOut | ErrorKind::ConnectionShutdown => {
                t!("The client never heard back from its coordinator, and cannot know what was done.").into()
            }
            _ if has_plan => clipped(&error.message, 240),
            _ => t!("It was refused before any replica was asked: {reason}", reason = clipped(&error.message, 240)),
        },
        Ok(_) if !explanation.stories.is_empty() => return None,
        Ok(_) if !has_plan && asks_peers => t!("This is for every node, not for some replicas. The coordinator told all that it believed up.").into(),
Ok(Product::Nothing) if has_plan && !has(|event| matches!(event, NodeEvent::Applied(_))) => {
 t!("No replica took this write. At ANY it succeeds all the same.").into()
}
Ok(_) if !has_plan => t!("The coordinator answered this by itself, and asked no replica.").into(),
        Ok(Product::Rows(_)) if explanation.partial => {
            t!("Any write behind this result is older than the history that is kept.").into()
        }
        Ok(Product::Rows(rows)) if rows.rows.is_empty() => {
            t!("No write of this run has left anything that matches.").into()
        }
        Ok(_) => t!("As many replicas answered as the consistency level needs.").into(),
    })
}

impl Player {
    pub(super) fn explain(&mut self, ticket: Ticket) {
        self.why =
            self.session().explain(ticket).and_then(|explanation| self.put_in_words(ticket, &explanation)).map(Rc::new);
        if self.why.is_none() {
            self.say(t!("That statement has no result yet.").to_string().into());
        }
    }

    fn put_in_words(&self, ticket: Ticket, explanation: &Explanation) -> Option<Why> {
        let (_, outcome) = explanation.request.outcome()?;
        let mut writer = Writer { explanation, points: Vec::new(), culprits: Vec::new() };
        writer.steps();
        let steps = std::mem::take(&mut writer.points);
        let (summary, tone) = match &outcome.result {
            Ok(Product::Rows(rows)) => (plural!("{n} row", "{n} rows", n = rows.rows.len()), Tone::Good),
            Ok(_) => (t!("succeeded").into(), Tone::Good),
            Err(error) => (error.kind.name().into(), Tone::Bad),
        };
        if let Some(verdict) = verdict(explanation, outcome) {
            writer.say(verdict, if outcome.result.is_ok() { Tone::Plain } else { Tone::Bad }, None);
        }
        // Of a read that succeeded, who was away matters less than where its result came from.
        let is_read = !explanation.stories.is_empty() && outcome.result.is_ok();
        writer.gaps(if is_read { &[] } else { &explanation.gaps });
        explanation.stories.iter().for_each(|story| writer.story(story));
        Some(Why {
            statement: writer.link(explanation.request.started, &explanation.text),
            outcome: summary,
            tone,
            steps,
            holdings: Holdings::of(explanation),
            offers: self.suppositions(ticket, explanation, &writer.culprits),
            reasons: writer.points,
        })
    }

    fn suppositions(&self, ticket: Ticket, explanation: &Explanation, culprits: &[Culprit]) -> Vec<Control> {
        let journal = self.session().journal();
        let suppose = |label: String, line: usize, change| {
            Control::new(label, Intent::Suppose(Moment { statement: line, time: journal[line].time }, Some(change)))
        };
        let without = |culprit: &Culprit| {
            suppose(t!("Without {fault}", fault = clipped(&culprit.text, 36)), culprit.line, Change::Omit)
        };
        let mut offers: Vec<Control> = culprits.iter().map(without).collect();
        let is_stale = explanation.stories.iter().any(|story| matches!(story.influence, Influence::Missed(..)));
        let failed = explanation.request.outcome().is_some_and(|(_, outcome)| outcome.result.is_err());
        let level =
            [(failed, Consistency::One), (is_stale, Consistency::All)].into_iter().find(|(applies, _)| *applies);
        let (line, plan) = (journal.iter().rposition(|line| line.ticket == ticket), explanation.request.plans().next());
        if let (Some((_, level)), Some(line), Some((.., plan))) = (level, line, plan) {
            offers.extend(
                (level != plan.consistency && !plan.consistency.is_serial())
                    .then(|| suppose(t!("At {level}", level), line, Change::Consistency(level))),
            );
        }
        offers
    }
}
