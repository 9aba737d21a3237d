//! Work that spans events, and the table that runs it.
//!
//! An operation is handed one [`Input`] at a time. It may send requests, set its one alarm, and start other
//! operations, whose results come back as inputs. Its own result goes to whoever started it, and it may live on after
//! giving it, as a write does.

use std::collections::VecDeque;
use std::fmt;
use std::rc::Rc;

use dyn_clone::DynClone;

use super::{Answer, Attempt, Context, Log, MerkleTree, Message, Node, Reply, Request, Timer, Verb};
use crate::cql::Rows;
use crate::gossip::Gossip;
use crate::model::{NodeId, ReadResponse, Result, Span, Ticket, Time};

/// Starts from the node's generation, so that a late reply to an earlier process matches nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OpId(u64);

/// Where a reply goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Callback {
    pub node: NodeId,
    pub op: OpId,
}

#[derive(Clone, Debug)]
pub(super) enum Input {
    Start,
    Alarm,
    Reply(NodeId, Reply),
    Child(OpId, Result<Output>),
    /// The node that this operation serves asked for a numbered part.
    Asked(u32),
    /// A seed's answer in a shadow round.
    Shadow(Gossip),
}

#[derive(Clone, Debug)]
pub(super) enum Output {
    Done,
    Many(Vec<Output>),
    Replies(Vec<(NodeId, Reply)>),
    /// With the coordinator's own warning about it.
    Read(Rc<ReadResponse>, Option<String>),
    Rows(Rows),
    Answer(Answer),
    Trees(Rc<[MerkleTree]>),
    Log(Log),
}

/// `Ok(None)` waits for the next input. Anything else ends the operation, with that result unless it has answered.
pub(super) type Flow = Result<Option<Output>>;
pub(super) const WAIT: Flow = Ok(None);
pub(super) const DONE: Flow = Ok(Some(Output::Done));

pub(super) trait Operation: DynClone {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow;

    /// What an operator would see it doing, if it is that kind of work.
    fn activity(&self) -> Option<Activity> {
        None
    }
}
dyn_clone::clone_trait_object!(Operation);

/// As a supertrait, `Debug` would be in every vtable, and the wasm would carry it for all that operations hold.
impl fmt::Debug for dyn Operation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Operation").field(&self.activity()).finish()
    }
}

/// Long work on a node, and the node that it is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Joining(Stage),
    Leaving(Stage),
    Moving(Stage),
    Removing(NodeId, Stage),
    Assassinating(NodeId),
    Rebuilding,
    Repairing,
    Validating,
    Receiving { from: NodeId, bytes: u64 },
    Sending { to: NodeId, bytes: u64 },
    HandingOff(NodeId),
    ShuttingDown,
}

/// How far a change to the ring has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Learning the cluster, or making sure that a node is dead.
    Preparing,
    /// Waiting out the ring delay, so that every node hears.
    Announcing,
    Streaming,
    /// The ring has changed; waiting for that to spread.
    Finishing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Parent {
    Nobody,
    Operation(OpId),
    Client(Attempt),
    Operator(Ticket),
    /// With the verb to reply under.
    Remote(Callback, Verb),
}

#[derive(Clone, Debug)]
struct Entry {
    id: OpId,
    parent: Parent,
    cause: Ticket,
    alarm: Option<Time>,
    /// Taken out while it steps.
    operation: Option<Box<dyn Operation>>,
}

#[derive(Clone, Debug)]
pub(super) struct Operations {
    /// Sorted by id.
    entries: VecDeque<Entry>,
    ready: VecDeque<(OpId, Input)>,
    next: OpId,
    /// One timer serves all alarms, since almost none of them is still wanted when its time comes.
    timer: Option<Time>,
}

impl Operations {
    pub fn new(generation: u32) -> Operations {
        let next = OpId(u64::from(generation) << 32);
        Operations { entries: VecDeque::new(), ready: VecDeque::new(), next, timer: None }
    }

    pub fn start(&mut self, operation: Box<dyn Operation>, parent: Parent, cause: Ticket) -> OpId {
        let id = self.next;
        self.next.0 += 1;
        self.entries.push_back(Entry { id, parent, cause, alarm: None, operation: Some(operation) });
        self.post(id, Input::Start);
        id
    }

    pub fn post(&mut self, id: OpId, input: Input) {
        self.ready.push_back((id, input));
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The operation that is working for another node's.
    pub fn serving(&self, callback: Callback) -> Option<OpId> {
        let serves = |entry: &&Entry| matches!(entry.parent, Parent::Remote(other, _) if other == callback);
        self.entries.iter().find(serves).map(|entry| entry.id)
    }

    /// Each with the time of its next alarm.
    pub fn activities(&self) -> impl Iterator<Item = (Activity, Option<Time>)> {
        self.entries.iter().filter_map(|entry| Some((entry.operation.as_ref()?.activity()?, entry.alarm)))
    }

    fn wake_at(&mut self, time: Time, ctx: &mut Context) {
        if self.timer.is_none_or(|timer| time < timer) {
            self.timer = Some(time);
            ctx.host.set_timer(Timer::Alarm, time - ctx.now.protocol);
        }
    }

    pub fn ring_alarms(&mut self, ctx: &mut Context) {
        let now = ctx.now.protocol;
        if self.timer.take_if(|timer| *timer <= now).is_none() {
            return;
        }
        for entry in &mut self.entries {
            if entry.alarm.take_if(|alarm| *alarm <= now).is_some() {
                self.ready.push_back((entry.id, Input::Alarm));
            }
        }
        if let Some(next) = self.entries.iter().filter_map(|entry| entry.alarm).min() {
            self.wake_at(next, ctx);
        }
    }
}

impl Node {
    pub(super) fn run_operations(&mut self, ctx: &mut Context) {
        while let Some((id, input)) = self.operations.ready.pop_front() {
            let Ok(index) = self.operations.entries.binary_search_by_key(&id, |entry| entry.id) else { continue };
            let entry = &mut self.operations.entries[index];
            let mut operation = entry.operation.take().expect("operations step one at a time");
            ctx.cause = entry.cause;
            let mut scope = Scope { index, node: self, ctx };
            match operation.step(input, &mut scope).transpose() {
                None => self.operations.entries[index].operation = Some(operation),
                Some(result) => {
                    scope.answer(result);
                    self.operations.entries.remove(index);
                }
            }
        }
    }
}

/// What an operation can reach while it steps.
pub(super) struct Scope<'a, 'b> {
    index: usize,
    pub node: &'a mut Node,
    pub ctx: &'a mut Context<'b>,
}

impl Scope<'_, '_> {
    fn entry(&mut self) -> &mut Entry {
        &mut self.node.operations.entries[self.index]
    }

    pub fn id(&self) -> OpId {
        self.node.operations.entries[self.index].id
    }

    pub fn now(&self) -> Time {
        self.ctx.now.protocol
    }

    pub fn send(&mut self, to: NodeId, request: Request) {
        let callback = Callback { node: self.node.id, op: self.id() };
        self.ctx.send(to, Message::Request { callback, request });
    }

    /// Replaces any alarm set before.
    pub fn set_alarm(&mut self, after: Span) -> Flow {
        let time = self.now() + after.max(Span(1));
        self.entry().alarm = Some(time);
        self.node.operations.wake_at(time, self.ctx);
        WAIT
    }

    /// Starts an operation whose result comes back as [`Input::Child`].
    pub fn spawn(&mut self, child: Box<dyn Operation>) -> OpId {
        let parent = Parent::Operation(self.id());
        self.node.operations.start(child, parent, self.ctx.cause)
    }

    pub fn wait_for(&mut self, child: impl Operation + 'static) -> Flow {
        self.spawn(Box::new(child));
        WAIT
    }

    /// Runs operations side by side; [`Output::into_many`] takes their results apart.
    pub fn wait_for_all(&mut self, mut children: Vec<Box<dyn Operation>>) -> Flow {
        let child = if children.len() == 1 { children.pop() } else { None };
        self.spawn(child.unwrap_or_else(|| Box::new(All { children, first: OpId(0), results: Vec::new(), left: 0 })));
        WAIT
    }

    /// Gives the operation's result now. Only the first call counts.
    pub fn answer(&mut self, result: Result<Output>) {
        let id = self.id();
        match std::mem::replace(&mut self.entry().parent, Parent::Nobody) {
            Parent::Nobody => {}
            Parent::Operation(parent) => self.node.operations.post(parent, Input::Child(id, result)),
            Parent::Client(attempt) => {
                let answer =
                    result.map(|output| if let Output::Answer(answer) = output { answer } else { Answer::VOID });
                self.ctx.host.answer(attempt, answer);
            }
            Parent::Operator(ticket) => {
                let log = result.map(|output| if let Output::Log(log) = output { log } else { Log::new() });
                self.ctx.host.report(ticket, log);
            }
            Parent::Remote(callback, verb) => {
                let reply = match result {
                    Ok(Output::Trees(trees)) => Reply::Trees(trees),
                    Ok(_) => Reply::Done,
                    Err(error) => Reply::Failure(Rc::new(error)),
                };
                self.ctx.send(callback.node, Message::Reply { op: callback.op, verb, reply });
            }
        }
    }

    /// Ends the operation without a result for its parent.
    pub fn vanish(&mut self) -> Flow {
        self.entry().parent = Parent::Nobody;
        DONE
    }
}

impl Output {
    pub fn into_many(self) -> impl Iterator<Item = Output> {
        let (one, many) = if let Output::Many(outputs) = self { (None, outputs) } else { (Some(self), Vec::new()) };
        one.into_iter().chain(many)
    }
}

/// Succeeds when all its children have, and fails with the first that fails.
#[derive(Clone, Debug)]
struct All {
    children: Vec<Box<dyn Operation>>,
    first: OpId,
    results: Vec<Output>,
    left: usize,
}

impl Operation for All {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        if let Input::Child(child, result) = input {
            self.results[(child.0 - self.first.0) as usize] = result?;
            self.left -= 1;
        } else {
            (self.first, self.left) = (op.node.operations.next, self.children.len());
            self.results.resize(self.left, Output::Done);
            for child in self.children.drain(..) {
                op.spawn(child);
            }
        }
        Ok((self.left == 0).then(|| Output::Many(std::mem::take(&mut self.results))))
    }
}
