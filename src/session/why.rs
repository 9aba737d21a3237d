//! "Why did I get this?": a statement's own facts, the writes behind its result, and the faults behind those.
//!
//! Facts are not kept, since the run repeats exactly: the stretches that matter are simulated again on a copy.

use std::rc::Rc;

use super::Session;
use super::blame::Culprit;
use crate::check::{Cause, History, Influence, Write, lineage};
use crate::model::{ErrorKind, NodeId, Span, Ticket, Time, Timestamp};
use crate::node::{Admin, NodeEvent, ReplicaPlan};
use crate::sim::{Action, Event, Fact, Halt, Hop, Machine, Outcome, Party, World};

/// A write's hints are stored when it times out, which by default is within this.
const AFTERMATH: Span = Span::seconds(3);
const MAX_STORIES: usize = 4;

#[derive(Clone, Debug)]
pub struct Explanation {
    pub text: Rc<str>,
    pub request: Request,
    /// As the statement found it.
    pub world: World,
    /// The replicas that it could not use, or did not hear from.
    pub gaps: Vec<Gap>,
    /// What went wrong comes first.
    pub stories: Vec<Story>,
    /// The history had outgrown its limit, so a write behind the result may go unnamed.
    pub partial: bool,
    /// When the long clocks jumped, and how far.
    skips: Vec<(Time, Span)>,
}

/// One statement, and all that came of it.
#[derive(Clone, Debug)]
pub struct Request {
    pub started: Time,
    pub facts: Vec<Fact>,
}

/// One write's bearing on the result.
#[derive(Clone, Debug)]
pub struct Story {
    pub influence: Influence,
    /// The replicas that do not have the write, where that matters.
    pub gaps: Vec<Gap>,
    /// Of a beaten write: the wrong clock that stamped it, or the winner.
    pub clock: Option<Culprit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub replica: NodeId,
    pub reason: Reason,
    pub culprit: Option<Culprit>,
    pub hint: Option<Hint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It became a replica only afterwards.
    NotAReplica,
    BelievedDown,
    RequestLost,
    ReplyLost,
    /// What was sent to it, or its reply, was still on the way.
    Late,
    /// It had the tombstone, until gc_grace_seconds had passed.
    Purged,
    /// It had the write, and lost it.
    Forgot,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hint {
    Stored,
    /// With what turned hints off, if that was the reason.
    Skipped(Option<Culprit>),
}

impl ReplicaPlan {
    /// Whether a replica is of no use to it, for lying in another datacenter. A write goes there all the same.
    pub fn ignores(&self, replica: NodeId, world: &World) -> bool {
        let is_remote =
            |node| world.machine(node).is_some_and(|machine| machine.location.datacenter != self.datacenter);
        self.consistency.is_local() && is_remote(replica) && !self.live.iter().any(|&node| is_remote(node))
    }
}

impl Explanation {
    /// What the elapsed clock read at a moment of the protocol clock.
    pub fn elapsed_at(&self, time: Time) -> Time {
        let skipped =
            |until: Time| self.skips.iter().filter(|(when, _)| *when <= until).map(|(_, span)| span.0).sum::<i64>();
        self.world.now().elapsed + (time - self.world.time()) + Span(skipped(time) - skipped(self.world.time()))
    }
}

impl Request {
    pub fn events(&self) -> impl DoubleEndedIterator<Item = (Time, NodeId, &NodeEvent)> {
        self.facts.iter().filter_map(|fact| match &fact.event {
            Event::Node(node, event) => Some((fact.time, *node, event)),
            _ => None,
        })
    }

    pub fn outcome(&self) -> Option<(Time, &Outcome)> {
        self.facts.iter().find_map(|fact| {
            if let Event::Finished(outcome) = &fact.event { Some((fact.time, &**outcome)) } else { None }
        })
    }

    /// The client's name and the statement.
    pub fn invocation(&self) -> Option<(&Rc<str>, &Rc<str>)> {
        self.facts.iter().find_map(|fact| {
            if let Event::Invoked { client, text, .. } = &fact.event { Some((client, text)) } else { None }
        })
    }

    /// Each choice of replicas, with when and by whom it was made.
    pub fn plans(&self) -> impl DoubleEndedIterator<Item = (Time, NodeId, &ReplicaPlan)> {
        self.events().filter_map(|(time, node, event)| match event {
            NodeEvent::Writing { plan, .. } | NodeEvent::Reading { plan, .. } | NodeEvent::Unavailable(plan) => {
                Some((time, node, &**plan))
            }
            _ => None,
        })
    }

    fn hops(&self, lost: bool) -> impl Iterator<Item = (NodeId, NodeId, &Hop)> {
        self.facts.iter().filter_map(move |fact| match (&fact.event, lost) {
            (Event::Sent(hop), false) | (Event::Lost(hop), true) => match (hop.from, hop.to) {
                (Party::Node(from), Party::Node(to)) => Some((from, to, hop)),
                _ => None,
            },
            _ => None,
        })
    }
}

/// Those that are told of. What went wrong comes first.
fn influences(history: &History, ticket: Ticket) -> impl Iterator<Item = Influence> + use<> {
    let mut influences = lineage(history, ticket).unwrap_or_default();
    let is_plain = |influence: &mut Influence| matches!(influence, Influence::Source(write) if write.error.is_none());
    let plain: Vec<Influence> = influences.extract_if(.., is_plain).collect();
    influences.into_iter().chain(plain).take(MAX_STORIES)
}

impl Session {
    /// The moments that explaining a statement recalls.
    pub fn moments_behind(&self, ticket: Ticket) -> Vec<Time> {
        let mut history = self.history.clone();
        history.seek(usize::MAX);
        let line = self.journal.iter().rev().find(|line| line.ticket == ticket).map(|line| line.time);
        let started = line.or_else(|| history.facts().find(|fact| fact.cause == ticket).map(|fact| fact.time));
        let mut moments = Vec::from_iter(started);
        for influence in influences(&history, ticket) {
            match influence {
                Influence::Source(write) | Influence::Missed(write, ..) => moments.push(write.statement.time),
                Influence::Beaten(loser, winner) => moments.extend([loser.statement.time, winner.statement.time]),
                Influence::Expired(_) => {}
            }
        }
        moments
    }

    /// `None` if no client's statement has this ticket, or if it has yet to finish.
    pub fn explain(&self, ticket: Ticket) -> Option<Explanation> {
        // The statement may lie ahead of a rewound world.
        let mut history = self.history.clone();
        history.seek(usize::MAX);
        let line = self.journal.iter().rev().find(|line| line.ticket == ticket);
        let mut times = history.facts().filter(|fact| fact.cause == ticket).map(|fact| fact.time);
        let started = line.map(|line| line.time).or(times.next())?;
        let ended = line.and_then(|line| line.end).map(|end| end.time).or(times.next_back()).unwrap_or(self.frontier());
        let request = self.request(ticket, started, ended);
        let (end, outcome) = request.outcome()?;
        // A statement that the driver could not even send has left no fact of its own.
        let text = request.invocation().map(|(_, text)| text).or(line.map(|line| &line.text))?.clone();

        let stories = influences(&history, ticket).map(|one| self.story(one, &request, end));
        let (world, _) = self.recall(started, started, &|_| false);
        Some(Explanation {
            gaps: self.absentees(&request, end, outcome, &world),
            stories: stories.collect(),
            partial: history.is_partial(),
            skips: history
                .facts()
                .filter_map(|fact| if let Event::Skipped(span) = fact.event { Some((fact.time, span)) } else { None })
                .collect(),
            world,
            text,
            request,
        })
    }

    fn request(&self, ticket: Ticket, started: Time, ended: Time) -> Request {
        let is_own = |fact: &Fact| fact.cause == ticket && !matches!(fact.event, Event::Node(_, NodeEvent::Storage(_)));
        Request { started, facts: self.recall(started, ended.max(started + AFTERMATH).min(self.frontier()), &is_own).1 }
    }

    /// Why a replica did nothing for a request up to a moment, if it was meant to.
    fn gap(&self, request: &Request, replica: NodeId, until: Time) -> Option<Gap> {
        let shunned = request.plans().find(|(.., plan)| {
            plan.natural.iter().chain(&plan.pending).any(|&node| node == replica)
                && !plan.live.contains(&replica)
                && !plan.ignores(replica, self.world())
        });
        let is_far_end = |(from, to, hop): &(NodeId, NodeId, &Hop)| replica == if hop.is_reply() { *from } else { *to };
        let lost = request.hops(true).find(is_far_end);
        let late =
            request.hops(false).filter(is_far_end).last().filter(|(.., hop)| !hop.is_reply() || hop.arrives > until);
        let (reason, culprit) = match (shunned, lost.or(late)) {
            (Some((time, coordinator, _)), _) => {
                (Reason::BelievedDown, self.obstacle([coordinator, replica], None, time))
            }
            (None, Some((from, to, hop))) => {
                let reason = match (lost, hop.is_reply()) {
                    (None, _) => Reason::Late,
                    (_, true) => Reason::ReplyLost,
                    (_, false) => Reason::RequestLost,
                };
                let near = if hop.is_reply() { to } else { from };
                let find = if reason == Reason::Late { Session::hold_up } else { Session::obstacle };
                (reason, find(self, [near, replica], hop.verb, hop.arrives.min(until)))
            }
            (None, None) => return None,
        };
        let hint = request.events().find_map(|(time, node, event)| match event {
            NodeEvent::HintStored { target } if *target == replica => Some(Hint::Stored),
            NodeEvent::HintSkipped { target } if *target == replica => {
                Some(Hint::Skipped(self.hints_switch(node, time)))
            }
            _ => None,
        });
        Some(Gap { replica, reason, culprit, hint })
    }

    fn absentees(&self, request: &Request, end: Time, outcome: &Outcome, world: &World) -> Vec<Gap> {
        let gaps = world.machines().filter_map(|machine| self.gap(request, machine.id, end));
        // Some replica is always the last to answer.
        let gaps: Vec<Gap> =
            gaps.filter(|gap| outcome.result.is_err() || gap.reason != Reason::Late || gap.culprit.is_some()).collect();
        let coordinator = outcome.coordinator.and_then(|id| world.node(id));
        let gap = |replica, reason, culprit| Gap { replica, reason, culprit, hint: None };
        // These fail without a choice of replicas, so any node that is away may be the reason.
        let unplanned = |machine: &Machine| match outcome.result.as_ref().err()?.kind {
            ErrorKind::NoHostAvailable | ErrorKind::OperationTimedOut | ErrorKind::ConnectionShutdown => {
                let find = match machine.node() {
                    None => Session::obstacle,
                    Some(_) => machine.frozen_until(world.time()).map(|_| Session::hold_up)?,
                };
                Some(gap(machine.id, Reason::RequestLost, find(self, [machine.id; 2], None, end)))
            }
            ErrorKind::Truncate | ErrorKind::Unavailable(_) => {
                let asker =
                    coordinator.filter(|node| node.id() != machine.id && !node.gossiper().is_alive(machine.id))?;
                Some(gap(machine.id, Reason::BelievedDown, self.obstacle([asker.id(), machine.id], None, end)))
            }
            _ => None,
        };
        if gaps.is_empty() { world.machines().filter_map(unplanned).collect() } else { gaps }
    }

    fn story(&self, influence: Influence, reader: &Request, end: Time) -> Story {
        let recalled = |write: &Write| self.request(write.statement.ticket, write.statement.time, write.statement.time);
        let (gaps, clock) = match &influence {
            Influence::Beaten(loser, winner) => {
                (Vec::new(), [loser, winner].into_iter().find_map(|write| self.stamper(write, &recalled(write))))
            }
            Influence::Missed(write, sources, cause) => {
                (self.lacking(write, &recalled(write), sources, cause.as_ref(), end), None)
            }
            Influence::Expired(_) => (Vec::new(), None),
            Influence::Source(write) => {
                let repaired = |(.., event): (Time, NodeId, &NodeEvent)| match event {
                    NodeEvent::ReadRepair { replica } => Some(*replica),
                    _ => None,
                };
                let repaired: Vec<NodeId> = reader.events().filter_map(repaired).collect();
                let matters = write.error.is_some() || !repaired.is_empty();
                let mut gaps =
                    if matters { self.lacking(write, &recalled(write), &repaired, None, end) } else { Vec::new() };
                // A repaired replica that once had this write was behind on another.
                gaps.retain(|gap| gap.reason != Reason::Forgot);
                (gaps, None)
            }
        };
        Story { influence, gaps, clock }
    }

    /// Why each replica lacked a write at a moment: those that never got it, and these that were seen to be without.
    fn lacking(
        &self,
        write: &Write,
        request: &Request,
        seen: &[NodeId],
        cause: Option<&Cause>,
        until: Time,
    ) -> Vec<Gap> {
        let token = write.mutation.update.key.token;
        let Some((.., plan)) = request.plans().rfind(|(.., plan)| plan.token == token) else { return Vec::new() };
        let mut replicas: Vec<NodeId> = plan.natural.iter().chain(&plan.pending).copied().collect();
        let strangers: Vec<NodeId> = seen.iter().copied().filter(|node| !replicas.contains(node)).collect();
        replicas.extend(&strangers);
        let gap = |replica: NodeId| {
            let applies = |(time, node, event): (Time, NodeId, &NodeEvent)| {
                node == replica && time <= until && matches!(event, NodeEvent::Applied(_))
            };
            let (reason, culprit) = match cause {
                _ if strangers.contains(&replica) => (Reason::NotAReplica, self.reshuffle(request.started, until)),
                _ if !request.events().any(applies) || (write.error.is_some() && !seen.contains(&replica)) => {
                    return self.gap(request, replica, until);
                }
                _ if !seen.contains(&replica) => return None,
                Some(Cause::TombstonePurged) => (
                    Reason::Purged,
                    self.latest(until, &|entry| {
                        entry.time >= request.started && matches!(entry.action, Action::Skip(_))
                    }),
                ),
                _ => (Reason::Forgot, self.loss(replica, cause, request.started, until)),
            };
            Some(Gap { replica, reason, culprit, hint: None })
        };
        replicas.iter().copied().filter_map(gap).collect()
    }

    /// What cost a replica some data between two moments.
    fn loss(&self, replica: NodeId, cause: Option<&Cause>, from: Time, to: Time) -> Option<Culprit> {
        let is_unlogged = matches!(cause, Some(Cause::UnsyncedLog(..) | Cause::NoCommitLog(_)));
        let costs = |action: &Action| match action {
            Action::Halt(how, nodes) => is_unlogged && *how != Halt::Stop && nodes.contains(&replica),
            Action::Admin(node, admin) => *node == replica && matches!(admin, Admin::Scrub(_) | Admin::Cleanup(_)),
            Action::Add(new) => new.join.replace == Some(replica),
            _ => false,
        };
        let first = self.log().iter().find(|entry| (from..=to).contains(&entry.time) && costs(&entry.action));
        first.map(|entry| self.culprit(entry))
    }

    /// The action that set the clock wrong which stamped a write, if one did.
    fn stamper(&self, write: &Write, request: &Request) -> Option<Culprit> {
        let ((time, coordinator, _), (client, _)) = request.plans().next_back().zip(request.invocation())?;
        let (_, Timestamp(stamp)) = write.mutation.update.timestamp_range()?;
        let right = self.recall(time, time, &|_| false).0.now().wall;
        self.wrong_clock(coordinator, client, Span(stamp.saturating_sub(right.0)), time)
    }
}
