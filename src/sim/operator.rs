//! The operator: someone outside the cluster who sends commands, waits for things, and makes one change to the ring
//! at a time, as Cassandra's documentation tells people to.

use super::queue::Due;
use super::{Condition, Halt, NewNode, Product, Sink, World};
use crate::model::{Error, NodeId, Result, Span, Ticket, Time};
use crate::node::{Admin, Log, Node};
use crate::ring::MemberState;

const POLL_INTERVAL: Span = Span::millis(100);
/// How long a command lingers so that every node hears of what it did.
const SPREAD_LIMIT: Span = Span::seconds(15);
/// How long a change to the ring waits for the traces of a failed join or a reused address to fade.
const CLEARANCE_LIMIT: Span = Span::seconds(100);
/// How long `until`, `settle` and `skip` wait.
const PATIENCE: Span = Span::seconds(600);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum RingChange {
    Add(NodeId, NewNode),
    /// Starts a machine whose join was cut short.
    Retry(NodeId),
    Admin(NodeId, Admin),
}

impl RingChange {
    pub fn is_made_by(admin: &Admin) -> bool {
        matches!(admin, Admin::Decommission { .. } | Admin::RemoveNode(_) | Admin::Assassinate(_) | Admin::Move(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Goal {
    /// For earlier changes to the ring to end.
    Turn(RingChange),
    /// For a node to report. On success the operator takes the machine `retires` away; a node that `joins` is itself
    /// taken away if it fails.
    Report {
        from: NodeId,
        retires: Option<NodeId>,
        joins: bool,
    },
    /// For these processes to end, in whatever way.
    Stopping(Vec<NodeId>),
    /// For gossip to carry the news, before ending with this.
    Spread(Product),
    Reach(Time),
    /// With its end on the elapsed clock.
    Skip(Time),
    Settle,
    Until(Condition),
}

#[derive(Clone, Debug)]
struct Task {
    ticket: Ticket,
    goal: Goal,
    changes_ring: bool,
    /// When the present wait began.
    since: Time,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Operator {
    /// Oldest first.
    tasks: Vec<Task>,
    next_poll: Option<Time>,
}

impl Operator {
    /// Workloads pause while this holds.
    pub fn wants_quiet(&self) -> bool {
        self.tasks.iter().any(|task| matches!(task.goal, Goal::Skip(_) | Goal::Settle))
    }
}

impl World {
    /// The nodes that wait for their turn to join, in order.
    pub fn queued_joins(&self) -> impl Iterator<Item = NodeId> {
        self.operator
            .tasks
            .iter()
            .filter_map(|task| if let Goal::Turn(RingChange::Add(id, _)) = task.goal { Some(id) } else { None })
    }

    /// Whether a join, removal or move is under way or waiting its turn.
    pub fn is_changing_ring(&self) -> bool {
        self.operator.tasks.iter().any(|task| task.changes_ring)
    }

    pub(super) fn pursue(&mut self, ticket: Ticket, goal: Goal) {
        let (changes_ring, since) = (matches!(goal, Goal::Turn(_)), self.time());
        self.operator.tasks.push(Task { ticket, goal, changes_ring, since });
        self.poll_at(since + Span(1));
    }

    fn poll_at(&mut self, time: Time) {
        if self.operator.next_poll.is_none_or(|next| time < next) {
            self.operator.next_poll = Some(time);
            self.wire.queue.push(time, Ticket::NONE, Due::Poll);
        }
    }

    pub(super) fn poll(&mut self, sink: &mut Sink) {
        let now = self.time();
        if self.operator.next_poll.take_if(|next| *next <= now).is_none() {
            return;
        }
        for ticket in self.operator.tasks.iter().map(|task| task.ticket).collect::<Vec<_>>() {
            if let Some(result) = self.review(ticket, sink).transpose() {
                self.end_task(ticket, result, sink);
            }
        }
        let next = self.operator.tasks.iter().filter_map(|task| match task.goal {
            Goal::Report { .. } | Goal::Stopping(_) => None,
            Goal::Reach(time) => Some(time),
            Goal::Skip(end) => Some(now + POLL_INTERVAL.min(end - self.now().elapsed).max(Span(1))),
            _ => Some(now + POLL_INTERVAL),
        });
        if let Some(next) = next.min() {
            self.poll_at(next);
        }
    }

    fn end_task(&mut self, ticket: Ticket, result: Result<Product>, sink: &mut Sink) {
        self.operator.tasks.retain(|task| task.ticket != ticket);
        sink.finish(self.time(), ticket, result);
    }

    fn set_goal(&mut self, ticket: Ticket, goal: Option<Goal>) {
        let now = self.time();
        if let Some(task) = self.operator.tasks.iter_mut().find(|task| task.ticket == ticket) {
            task.goal = goal.unwrap_or_else(|| task.goal.clone());
            task.since = now;
        }
    }

    /// Moves a task on, and gives its result once it has one.
    fn review(&mut self, ticket: Ticket, sink: &mut Sink) -> Result<Option<Product>> {
        let Some(position) = self.operator.tasks.iter().position(|task| task.ticket == ticket) else { return Ok(None) };
        let Task { goal, since, .. } = self.operator.tasks[position].clone();
        let waited = self.time() - since;
        let done = match goal {
            Goal::Report { .. } => false,
            Goal::Stopping(nodes) => nodes.is_empty(),
            Goal::Reach(time) => self.time() >= time,
            Goal::Spread(product) => {
                return Ok((waited > SPREAD_LIMIT || self.unheard_news().is_none()).then_some(product));
            }
            Goal::Until(condition) => wait_out(condition.check(self).err(), waited, "The condition did not come true")?,
            Goal::Settle => wait_out(self.unrest(), waited, "The cluster did not settle")?,
            Goal::Skip(end) if self.now().elapsed >= end => true,
            Goal::Skip(end) => {
                if wait_out(self.unrest(), waited, "Time cannot be skipped, because the cluster did not settle")? {
                    self.set_goal(ticket, None);
                    self.jump_towards(end, ticket, sink);
                }
                self.now().elapsed >= end
            }
            Goal::Turn(change) => {
                if self.operator.tasks[..position].iter().any(|task| task.changes_ring) {
                    self.set_goal(ticket, None);
                } else if waited > CLEARANCE_LIMIT || self.is_clear_for(&change) {
                    let Some(goal) = self.change_ring(change, ticket, sink)? else { return Ok(Some(Product::Nothing)) };
                    self.set_goal(ticket, Some(goal));
                }
                false
            }
        };
        Ok(done.then_some(Product::Nothing))
    }

    fn is_clear_for(&self, change: &RingChange) -> bool {
        let (RingChange::Add(id, _) | RingChange::Retry(id)) = *change else { return true };
        self.abandoned_join().is_none() && !self.nodes().any(|node| node.gossiper().is_quarantined(id))
    }

    /// Begins a change to the ring, and gives what to wait for, if anything.
    fn change_ring(&mut self, change: RingChange, ticket: Ticket, sink: &mut Sink) -> Result<Option<Goal>> {
        let (id, retires) = match change {
            // A machine that never joined is in nobody's ring, and is simply taken away.
            RingChange::Admin(_, Admin::RemoveNode(id))
                if self.machine(id).is_some_and(|machine| !machine.has_joined())
                    && self.ring().member(id).is_none() =>
            {
                self.retire(id, ticket, sink);
                return Ok(None);
            }
            RingChange::Admin(id, admin) => return self.send_admin(id, admin, ticket).map(Some),
            RingChange::Retry(id) if self.node(id).is_some() => return Err(already_running(id)),
            RingChange::Retry(id) => (self.require(id)?.id, None),
            RingChange::Add(id, new) => {
                let retires = new.join.replace.filter(|&dead| dead != id);
                let machine = self.build_machine(id, new)?;
                self.install(machine);
                (id, retires)
            }
        };
        self.start(id, ticket, sink);
        Ok(Some(Goal::Report { from: id, retires, joins: true }))
    }

    pub(super) fn command(&mut self, to: NodeId, admin: Admin, ticket: Ticket) {
        let due = Due::Admin { to, incarnation: self.incarnation(to), admin: Box::new(admin) };
        self.wire.schedule(Span::ZERO, ticket, due);
    }

    pub(super) fn send_admin(&mut self, to: NodeId, admin: Admin, ticket: Ticket) -> Result<Goal> {
        self.require_jmx(to)?;
        let retires = match admin {
            Admin::Decommission { .. } => Some(to),
            Admin::RemoveNode(dead) | Admin::Assassinate(dead) => Some(dead),
            _ => None,
        };
        self.command(to, admin, ticket);
        Ok(Goal::Report { from: to, retires, joins: false })
    }

    /// The running node, or the error with which `nodetool` fails to reach it.
    pub fn require_jmx(&self, id: NodeId) -> Result<&Node> {
        let refused = || {
            Error::refused(format!(
                "Failed to connect to '{}:7199' - ConnectException: 'Connection refused'.",
                id.address()
            ))
        };
        self.node(id).ok_or_else(refused)
    }

    pub(super) fn receive_report(&mut self, ticket: Ticket, from: NodeId, result: Result<Log>, sink: &mut Sink) {
        let Some(task) = self.operator.tasks.iter().find(|task| task.ticket == ticket) else { return };
        let (changes_ring, product) =
            (task.changes_ring, result.map(|log| if log.is_empty() { Product::Nothing } else { Product::Log(log) }));
        match (task.goal.clone(), product) {
            (Goal::Stopping(_), _) => self.halt(from, Halt::Stop, ticket, sink),
            (Goal::Report { retires, joins, .. }, Ok(product)) if changes_ring => {
                let product = if joins { Product::Note(format!("{from} has joined the ring.")) } else { product };
                self.set_goal(ticket, Some(Goal::Spread(product)));
                retires.into_iter().for_each(|id| self.retire(id, ticket, sink));
            }
            (Goal::Report { joins, .. }, result) => {
                self.end_task(ticket, result, sink);
                // A failed replacement at the same address leaves that address in the ring, so its machine stays.
                if joins && self.ring().member(from).is_some_and(|member| member.state == MemberState::Normal) {
                    self.halt(from, Halt::Stop, ticket, sink);
                } else if joins {
                    self.retire(from, ticket, sink);
                }
            }
            _ => {}
        }
        self.poll_at(self.time() + Span(1));
    }

    /// Fails the commands that a node was carrying out when its process ended.
    pub(super) fn abandon_commands(&mut self, id: NodeId, sink: &mut Sink) {
        for task in &mut self.operator.tasks {
            if let Goal::Stopping(nodes) = &mut task.goal {
                nodes.retain(|&other| other != id);
            }
        }
        while let Some(task) =
            self.operator.tasks.iter().find(|task| matches!(task.goal, Goal::Report { from, .. } if from == id))
        {
            self.end_task(task.ticket, Err(Error::refused(format!("{id} went down before it had finished."))), sink);
        }
        self.poll_at(self.time() + Span(1));
    }
}

pub(super) fn already_running(id: NodeId) -> Error {
    Error::usage(format!("{id} is already running."))
}

/// True once there is no obstacle; an error if one outlasts the operator's patience.
fn wait_out(obstacle: Option<String>, waited: Span, failure: &str) -> Result<bool> {
    match obstacle {
        Some(obstacle) if waited >= PATIENCE => {
            Err(Error::refused(format!("{failure} within {PATIENCE}: {obstacle}.")))
        }
        obstacle => Ok(obstacle.is_none()),
    }
}
