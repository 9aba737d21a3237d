//! What an operator can ask of a running node, as `nodetool` does over JMX.

use std::rc::Rc;

use super::membership::{Assassinate, Decommission, Move, Rebuild, RemoveNode};
use super::operation::{Activity, DONE, Flow, Input, Operation, Parent, Scope};
use super::repair::Repair;
use super::{Context, Node, RepairOptions};
use crate::gossip::Status;
use crate::model::{Error, NodeId, Result, Span, TableId, Timestamp, Token};

/// Time for peers to hear that this node is going.
const SHUTDOWN_ANNOUNCE: Span = Span::seconds(2);
const STORE_POLL: Span = Span::millis(5);
const STORE_LINGER: Span = Span::seconds(2);

/// The lines of progress that a command printed, each with its time.
pub type Log = Vec<(Timestamp, String)>;

#[derive(Clone, Debug, PartialEq)]
pub enum Admin {
    Flush(Vec<TableId>),
    /// With generations, only those SSTables.
    Compact(Vec<TableId>, Option<Vec<u32>>),
    Cleanup(Vec<TableId>),
    Scrub(Vec<TableId>),
    Snapshot(Vec<TableId>, Rc<str>),
    ClearSnapshot(Vec<TableId>, Option<Rc<str>>),
    /// Copies a snapshot's SSTables back and loads them.
    Restore(Vec<TableId>, Rc<str>),
    /// Not an operator's doing: a byte of an SSTable goes bad.
    Corrupt(TableId, Option<u32>),
    SetAutoCompaction(Vec<TableId>, bool),
    /// Whether new hints are stored.
    SetHandoff(bool),
    /// Whether stored hints are held back.
    PauseHandoff(bool),
    /// Those for one node, or all.
    TruncateHints(Option<NodeId>),
    SetGossip(bool),
    /// Whether clients may connect.
    SetBinary(bool),
    /// Flushes everything and takes no more requests.
    Drain,
    /// What the process does on its way to a clean exit.
    Stop,
    Decommission {
        force: bool,
    },
    RemoveNode(NodeId),
    Assassinate(NodeId),
    Move(Token),
    Rebuild {
        datacenter: Option<Rc<str>>,
        keyspace: Option<Rc<str>>,
    },
    Repair(RepairOptions),
}

impl Node {
    /// Carries out a command, and reports to `ctx.cause` when it is done.
    pub fn administer(&mut self, admin: Admin, ctx: &mut Context) {
        match self.begin_admin(admin, ctx) {
            Ok(Some(operation)) => drop(self.operations.start(operation, Parent::Operator(ctx.cause), ctx.cause)),
            result => ctx.host.report(ctx.cause, result.map(|_| Log::new())),
        }
        self.tend_store(ctx);
        self.follow_up(ctx);
    }

    /// Gives the operation that completes the command, unless it is complete.
    fn begin_admin(&mut self, admin: Admin, ctx: &mut Context) -> Result<Option<Box<dyn Operation>>> {
        Ok(Some(match admin {
            Admin::Flush(tables) => {
                tables.into_iter().for_each(|table| self.store.flush(table));
                Box::new(AwaitStore::default())
            }
            Admin::Compact(tables, only) => {
                tables.into_iter().for_each(|table| self.store.compact(table, only.as_deref()));
                Box::new(AwaitStore::default())
            }
            Admin::Cleanup(tables) => self.clean_up(&tables).map(|()| Box::new(AwaitStore::default()))?,
            Admin::Scrub(tables) => {
                tables.into_iter().for_each(|table| self.store.scrub(table));
                Box::new(AwaitStore::default())
            }
            Admin::Drain | Admin::Stop => Box::new(Shutdown { drain: admin == Admin::Drain }),
            Admin::Decommission { force } => self.check_decommission(force).map(|()| Box::new(Decommission::new()))?,
            Admin::RemoveNode(dead) => self.check_removal(dead).map(|()| Box::new(RemoveNode::new(dead, self)))?,
            Admin::Assassinate(dead) => Box::new(Assassinate { dead, heard: self.gossiper.digest(dead) }),
            Admin::Move(token) => Box::new(Move::new(token, self)?),
            Admin::Rebuild { datacenter, keyspace } => Box::new(Rebuild { datacenter, keyspace }),
            Admin::Repair(options) => Box::new(Repair::new(options, self)),
            switch => return self.switch(switch, ctx).map(|()| None),
        }))
    }

    /// The commands that take no time.
    fn switch(&mut self, admin: Admin, ctx: &mut Context) -> Result<()> {
        match admin {
            Admin::Snapshot(tables, tag) => {
                tables.into_iter().try_for_each(|table| self.store.snapshot(&tag, table))?
            }
            Admin::ClearSnapshot(tables, tag) => {
                tables.into_iter().for_each(|table| self.store.clear_snapshots(tag.as_deref(), table))
            }
            Admin::Restore(tables, tag) => tables.into_iter().try_for_each(|table| self.store.restore(&tag, table))?,
            Admin::Corrupt(table, generation) => self.store.corrupt(table, generation, self.random.bits())?,
            Admin::SetAutoCompaction(tables, on) => {
                tables.into_iter().for_each(|table| self.store.set_auto_compaction(table, on))
            }
            Admin::SetHandoff(on) => Rc::make_mut(&mut self.config).hinted_handoff_enabled = on,
            Admin::PauseHandoff(paused) => self.handoff_paused = paused,
            Admin::TruncateHints(only) => {
                for target in only.map_or_else(|| self.store.hint_targets(), |target| vec![target]) {
                    self.store.drop_hints(target, self.store.hint_count(target));
                }
            }
            _ if self.drained => return Err(Error::refused("Unable to do that because the node was drained.")),
            _ if !matches!(self.status(), Status::Normal | Status::Shutdown) => {
                return Err(Error::refused("Unable to do that because the node is not in the normal state."));
            }
            Admin::SetGossip(false) => self.stop_gossip(ctx),
            Admin::SetGossip(true) if !self.gossiper.is_enabled() => {
                self.gossiper.outrank(self.id, ctx.now);
                self.gossiper.enable(ctx.now);
                self.announce(self.id, Status::Normal, None, ctx);
            }
            Admin::SetBinary(on) => self.accepts_clients = on,
            _ => {}
        }
        Ok(())
    }

    fn clean_up(&mut self, tables: &[TableId]) -> Result<()> {
        let keyspaces = tables.iter().map(|&table| self.keyspace_of(table).cloned()).collect::<Result<Vec<_>>>()?;
        if !self.status().owns_tokens() || keyspaces.iter().any(|keyspace| self.is_gaining(&keyspace.replication)) {
            return Err(Error::refused("Node is involved in cluster membership changes. Not safe to run cleanup."));
        }
        for (&table, keyspace) in tables.iter().zip(keyspaces) {
            self.store.cleanup(table, &self.ring.ranges_of(&keyspace.replication, self.id));
        }
        Ok(())
    }
}

/// Ends when the store has done what was asked of it, and then whatever that set off, unless writes keep it busy.
#[derive(Clone, Debug, Default)]
struct AwaitStore {
    lingered: Span,
}

impl Operation for AwaitStore {
    fn step(&mut self, _: Input, op: &mut Scope) -> Flow {
        op.node.tend_store(op.ctx);
        let store = &mut op.node.store;
        if !store.has_requested_work() {
            store.take_failure()?;
            self.lingered += STORE_POLL;
        }
        if store.is_busy() && self.lingered <= STORE_LINGER { op.set_alarm(STORE_POLL) } else { DONE }
    }
}

#[derive(Clone, Debug)]
struct Shutdown {
    /// A drain flushes every table; a plain stop, only those without a commit log to replay.
    drain: bool,
}

impl Operation for Shutdown {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        let node = &mut *op.node;
        match input {
            Input::Start => {
                node.accepts_clients = false;
                node.stop_gossip(op.ctx);
                op.set_alarm(SHUTDOWN_ANNOUNCE)
            }
            Input::Alarm => {
                node.drained = true;
                for table in node.schema.tables() {
                    if self.drain
                        || node.schema.keyspace(&table.keyspace).is_some_and(|keyspace| !keyspace.durable_writes)
                    {
                        node.store.flush(table.id);
                    }
                }
                op.wait_for(AwaitStore::default())
            }
            _ => DONE,
        }
    }

    fn activity(&self) -> Option<Activity> {
        Some(Activity::ShuttingDown)
    }
}
