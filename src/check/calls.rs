//! A history's facts, sorted into the statements that clients made and the incidents around them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::History;
use crate::cql::Conditional;
use crate::gossip::Status;
use crate::model::{Consistency, Mutation, NodeId, ReadCommand, ReadResponse, Span, TableId, Ticket, Time};
use crate::node::{Admin, NodeEvent, PaxosStep, ReplicaPlan};
use crate::sim::{Action, Event, Fact, Halt, Outcome};

pub(super) const NEVER: Time = Time(i64::MAX / 2);

#[derive(Debug)]
pub(super) struct Call {
    pub ticket: Ticket,
    pub text: Rc<str>,
    pub start: Time,
    /// [`NEVER`] while it is under way.
    pub end: Time,
    pub outcome: Option<Rc<Outcome>>,
    /// Those of its last attempt, which are the ones that success vouches for, come from `acknowledged` on.
    pub writes: Vec<Written>,
    pub acknowledged: usize,
    pub reads: Vec<Seen>,
    /// One for each attempt that used Paxos.
    pub rounds: Vec<Round>,
    /// The nodes that applied something for it, and when.
    pub applied: Vec<(NodeId, Time)>,
    /// It timed out, and the client's retry policy called that success.
    pub forgiven: bool,
    plans: Vec<(Rc<ReadCommand>, Rc<ReplicaPlan>)>,
    /// It is committing another coordinator's proposal, which is not its own write.
    finishing_other: bool,
}

#[derive(Debug)]
pub(super) struct Written {
    pub mutation: Rc<Mutation>,
    pub plan: Rc<ReplicaPlan>,
}

#[derive(Debug)]
pub(super) struct Seen {
    pub command: Rc<ReadCommand>,
    pub plan: Rc<ReplicaPlan>,
    pub response: Rc<ReadResponse>,
    pub sources: Rc<[NodeId]>,
}

#[derive(Debug)]
pub(super) struct Round {
    /// `None` for a SERIAL read.
    pub conditional: Option<Rc<Conditional>>,
    pub serial: Consistency,
    /// Whether its update was ever put to the replicas.
    pub proposed: bool,
    /// The client tried again, perhaps at a level without Paxos, so its answer is not this round's.
    pub abandoned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Incident {
    /// A crash or power cut, and how far back it may have lost logged writes.
    Halt(NodeId, Halt, Span),
    /// A step of a join, removal or move, and if that does not carry every replica's data over, how it was done.
    RingChange(NodeId, Option<&'static str>),
    /// Until this time, nodes may not have heard each other's gossip.
    NetworkFault(Time),
    Truncation(TableId),
    /// An operator threw damaged data away.
    Scrub(NodeId),
    Skip(Span),
}

#[derive(Debug, Default)]
pub(super) struct Timeline {
    /// In the order in which they began.
    pub calls: Vec<Call>,
    pub incidents: Vec<(Time, Incident)>,
    /// When each node left the ring for good.
    pub departures: Vec<(Time, NodeId)>,
    pub partial: bool,
    /// Commands that change the ring, with what makes them unsafe.
    commands: BTreeMap<Ticket, Option<&'static str>>,
    wipes: Vec<Ticket>,
    last_status: BTreeMap<NodeId, Status>,
}

impl Call {
    pub fn succeeded(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| outcome.result.is_ok())
    }

    fn note(&mut self, node: NodeId, time: Time, event: &NodeEvent) {
        match event {
            NodeEvent::Writing { mutation, plan } if !self.finishing_other => {
                self.writes.push(Written { mutation: mutation.clone(), plan: plan.clone() });
            }
            NodeEvent::Reading { command, plan } => self.plans.push((command.clone(), plan.clone())),
            NodeEvent::Resolved { command, response, sources } => {
                if let Some(index) = self.plans.iter().position(|(other, _)| Rc::ptr_eq(other, command)) {
                    let (command, plan) = self.plans.swap_remove(index);
                    self.reads.push(Seen { command, plan, response: response.clone(), sources: sources.clone() });
                }
            }
            NodeEvent::Applied(_) => self.applied.push((node, time)),
            NodeEvent::Contending { conditional, serial } => self.rounds.push(Round {
                conditional: conditional.clone(),
                serial: *serial,
                proposed: false,
                abandoned: false,
            }),
            NodeEvent::Paxos { step: PaxosStep::FinishOther, .. } => self.finishing_other = true,
            NodeEvent::Paxos { step: PaxosStep::Propose, .. } => {
                self.finishing_other = false;
                self.rounds.iter_mut().for_each(|round| round.proposed = true);
            }
            _ => {}
        }
    }
}

impl Timeline {
    pub fn of(history: &History) -> Timeline {
        let mut timeline = Timeline { partial: history.is_partial(), ..Timeline::default() };
        history.facts().for_each(|fact| timeline.note(fact));
        timeline
    }

    fn note(&mut self, &Fact { time, cause, ref event }: &Fact) {
        let call = self.calls.binary_search_by_key(&cause, |call| call.ticket).ok().map(|index| &mut self.calls[index]);
        match (event, call) {
            (Event::Invoked { text, .. }, _) => {
                let (outcome, writes, acknowledged, reads, rounds, applied, forgiven, plans, finishing_other) =
                    Default::default();
                let (ticket, text, start, end) = (cause, text.clone(), time, NEVER);
                self.calls.push(Call {
                    ticket,
                    text,
                    start,
                    end,
                    outcome,
                    writes,
                    acknowledged,
                    reads,
                    rounds,
                    applied,
                    forgiven,
                    plans,
                    finishing_other,
                });
            }
            (Event::Retried { .. }, Some(call)) => {
                call.acknowledged = call.writes.len();
                call.rounds.iter_mut().for_each(|round| round.abandoned = true);
            }
            (Event::Forgiven, Some(call)) => call.forgiven = true,
            (Event::Finished(outcome), Some(call)) => (call.end, call.outcome) = (time, Some(outcome.clone())),
            (Event::Node(_, NodeEvent::Truncated(table)), _) => {
                self.incidents.push((time, Incident::Truncation(*table)))
            }
            (Event::Node(_, NodeEvent::Announced { node, status, .. }), _) => {
                self.note_status(*node, *status, cause, time)
            }
            (Event::Node(node, event), Some(call)) => call.note(*node, time, event),
            (Event::Acted(action), _) => self.note_action(action, cause, time),
            (Event::Halted(node, how), _) if *how != Halt::Stop => {
                self.incidents.push((time, Incident::Halt(*node, *how, Span::ZERO)))
            }
            (Event::TailAtRisk(_, at_risk), _) => {
                if let Some((_, Incident::Halt(.., window))) = self.incidents.last_mut() {
                    *window = *at_risk;
                }
            }
            // A replacement at the same address begins by emptying the disk, whether or not it gets any further.
            (Event::Started(node), _) if self.wipes.contains(&cause) => {
                self.incidents.push((time, Incident::RingChange(*node, self.commands[&cause])));
            }
            (Event::Skipped(span), _) => self.incidents.push((time, Incident::Skip(*span))),
            _ => {}
        }
    }

    fn note_action(&mut self, action: &Action, ticket: Ticket, time: Time) {
        let hazard = match action {
            Action::Add(new) if new.join.replace.is_some() => {
                self.wipes.extend((new.id == new.join.replace).then_some(ticket));
                Some(wording!(@"{node} replaced a dead node, with data from one survivor."))
            }
            Action::Add(new) => new.join.inconsistent.then_some(wording!(@"{node} joined with data from any replica.")),
            Action::Admin(_, Admin::Decommission { force }) => {
                force.then_some(wording!(@"{node} was decommissioned by force."))
            }
            Action::Admin(_, Admin::RemoveNode(_)) => {
                Some(wording!(@"{node} was removed, and its ranges were filled from one survivor."))
            }
            Action::Admin(_, Admin::Assassinate(_)) => {
                Some(wording!(@"{node} was assassinated, and nothing was streamed."))
            }
            Action::Admin(node, Admin::Scrub(_)) => return self.incidents.push((time, Incident::Scrub(*node))),
            Action::Freeze(_, span) => return self.incidents.push((time, Incident::NetworkFault(time + *span))),
            Action::Drop(verb, ..) if verb.is_gossip() => {
                return self.incidents.push((time, Incident::NetworkFault(time)));
            }
            Action::Cut(_) | Action::Lose(_) | Action::Slow(..) | Action::Admin(_, Admin::SetGossip(false)) => {
                return self.incidents.push((time, Incident::NetworkFault(NEVER)));
            }
            Action::Heal => {
                let open = self.incidents.iter_mut().filter(|(_, incident)| *incident == Incident::NetworkFault(NEVER));
                return open.for_each(|(_, incident)| *incident = Incident::NetworkFault(time));
            }
            _ => return,
        };
        self.commands.insert(ticket, hazard);
    }

    fn note_status(&mut self, node: NodeId, status: Status, cause: Ticket, time: Time) {
        let (before, command) = (self.last_status.insert(node, status), self.commands.get(&cause).copied());
        self.departures.extend(status.expiry().map(|_| (time, node)));
        let was_changing = matches!(
            before,
            Some(Status::Boot | Status::BootReplace(_) | Status::Hibernate | Status::Moving(_) | Status::Leaving)
        );
        let hazard = match status {
            Status::Normal if !was_changing && command.is_none() => return,
            Status::Normal if !was_changing => Some(wording!(@"{node} joined without streaming any data.")),
            _ => command.flatten(),
        };
        self.incidents.push((time, Incident::RingChange(node, hazard)));
    }

    /// The time that passed on the long clocks between two moments of the protocol clock.
    pub fn elapsed(&self, from: Time, to: Time) -> Span {
        self.between(from, to).fold(
            to - from,
            |total, (_, incident)| if let Incident::Skip(span) = incident { total + span } else { total },
        )
    }

    pub fn between(&self, from: Time, to: Time) -> impl Iterator<Item = (Time, Incident)> {
        let first = self.incidents.partition_point(|(time, _)| *time < from);
        self.incidents[first..].iter().copied().take_while(move |(time, _)| *time <= to)
    }
}
