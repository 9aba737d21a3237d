//! The node itself: its parts, how it starts and ends, and the doors through which it is driven.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::coordinator::{Execute, ReadLatency};
use super::durability::Durability;
use super::membership::Bootstrap;
use super::operation::{Activity, Input, OpId, Operation, Operations, Parent};
use super::{Attempt, Config, Context, Drive, Join, Message, Query, SystemKeyspace, Timer};
use crate::gossip::{GOSSIP_INTERVAL, Gossiper, Identity, States, Status};
use crate::model::{Location, NodeId, Random, Schema, Span, TableId, Ticket, Time, Timestamp};
use crate::ring::Ring;
use crate::storage::{Loss, Store};

/// What the operator gives a process when starting it.
#[derive(Clone, Debug)]
pub struct Setup {
    pub id: NodeId,
    pub location: Location,
    pub config: Rc<Config>,
    pub seeds: Vec<NodeId>,
    /// Used only by a node that has no tokens yet.
    pub join: Join,
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub(super) id: NodeId,
    pub(super) location: Location,
    /// As started, and as `nodetool` has changed it since.
    pub(super) config: Rc<Config>,
    pub(super) system: SystemKeyspace,
    pub(super) schema: Rc<Schema>,
    pub(super) ring: Rc<Ring>,
    pub(super) gossiper: Gossiper,
    pub(super) store: Store,
    pub(super) durability: Durability,
    pub(super) operations: Operations,
    pub(super) read_latency: BTreeMap<TableId, ReadLatency>,
    pub(super) seed: u64,
    pub(super) random: Random,
    pub(super) started: Time,
    /// The last write timestamp or ballot that this node made up.
    pub(super) last_timestamp: Timestamp,
    /// The operation that awaits the answer to a shadow round.
    pub(super) shadow_round: Option<OpId>,
    /// Restarted, and keeping clients out until it has heard from its peers.
    pub(super) settling: bool,
    pub(super) accepts_clients: bool,
    pub(super) drained: bool,
    pub(super) handoff_paused: bool,
    pub(super) repairs_started: u32,
    pub(super) read_repairs: u64,
    pub(super) rounds: u32,
}

impl Node {
    /// Starts a process on what the last one left. A node without tokens joins, and reports that to `ctx.cause`.
    pub fn start(setup: Setup, drive: Drive, ctx: &mut Context) -> Node {
        let Setup { id, location, config, seeds, join, seed } = setup;
        let Drive { disk, mut system } = drive;
        system.generation = (system.generation + 1).max(ctx.now.wall.second().0 as u32);
        let stream = |purpose| Random::new(seed, purpose, u64::from(system.generation) << 16 | u64::from(id.0));
        let (mut random, gossip_random) = (stream("node"), stream("gossip"));
        if system.host_id.is_nil() {
            system.host_id = random.uuid();
        }
        let schema = system.schema.clone();
        let store = Store::open(disk, schema.clone(), config.store.clone(), ctx.now.wall.second());
        let identity = Identity { host_id: system.host_id, location: location.clone() };
        let states = States::new(identity, schema.version(), store.load_bytes());
        let mut gossiper = Gossiper::new(id, system.generation, states, &seeds, gossip_random);
        for (peer, states) in system.peers.iter().filter(|(peer, _)| *peer != id) {
            gossiper.add_saved(*peer, states, ctx.now);
        }
        ctx.host.set_timer(Timer::Gossip, Span(1 + i64::from(random.below(GOSSIP_INTERVAL.0 as u32))));

        let mut node = Node {
            id,
            location,
            config,
            schema,
            ring: ctx.host.ring(Vec::new()),
            gossiper,
            store,
            durability: Durability::default(),
            operations: Operations::new(system.generation),
            system,
            read_latency: BTreeMap::new(),
            seed,
            random,
            started: ctx.now.protocol,
            last_timestamp: Timestamp::default(),
            shadow_round: None,
            settling: false,
            accepts_clients: false,
            drained: false,
            handoff_paused: false,
            repairs_started: 0,
            read_repairs: 0,
            rounds: 0,
        };
        node.tend_store(ctx);
        if node.system.tokens.is_empty() {
            let bootstrap = Bootstrap::new(join, seeds.contains(&id));
            node.operations.start(Box::new(bootstrap), Parent::Operator(ctx.cause), ctx.cause);
        } else {
            node.gossiper.enable(ctx.now);
            node.announce(id, Status::Normal, Some(node.system.tokens.clone()), ctx);
            node.settling = true;
        }
        node.set_up_auth(ctx).expect("the node's own statements are valid");
        node.follow_up(ctx);
        node
    }

    /// Ends the process. Nothing but the drive is left.
    pub fn halt(self, loss: Loss) -> Drive {
        let mut system = self.system;
        system.peers = self.gossiper.peers().map(|(id, states)| (id, states.clone())).collect();
        system.generation = self.gossiper.digest(self.id).generation;
        system.schema = self.schema;
        Drive { disk: self.store.close(loss), system }
    }

    /// Takes a message that has been under way for `age`.
    pub fn receive(&mut self, from: NodeId, message: Message, age: Span, ctx: &mut Context) {
        match message {
            Message::Gossip(gossip) => self.receive_gossip(from, gossip, ctx),
            Message::Request { callback, request } => self.serve(callback, request, age, ctx),
            Message::Reply { op, reply, .. } => self.operations.post(op, Input::Reply(from, reply)),
        }
        self.follow_up(ctx);
    }

    pub fn wake(&mut self, timer: Timer, ctx: &mut Context) {
        match timer {
            Timer::Gossip => self.gossip_round(ctx),
            Timer::Alarm => self.operations.ring_alarms(ctx),
            Timer::Mark | Timer::Sync | Timer::Work => self.wake_store(timer, ctx),
        }
        self.follow_up(ctx);
    }

    /// Coordinates a client's query.
    pub fn execute(&mut self, attempt: Attempt, query: Query, ctx: &mut Context) {
        self.operations.start(Box::new(Execute::new(query)), Parent::Client(attempt), ctx.cause);
        self.follow_up(ctx);
    }

    pub fn set_config(&mut self, config: Config, ctx: &mut Context) {
        // These take a restart in Cassandra, so what was written under the old ones is made safe.
        if config.unsynced_window(true) != self.config.unsynced_window(true) {
            self.store.sync();
        }
        self.store.set_config(config.store.clone());
        self.config = Rc::new(config);
        self.set_up_auth(ctx).expect("the node's own statements are valid");
        self.tend_store(ctx);
    }

    /// Does what a step has made due.
    pub(super) fn follow_up(&mut self, ctx: &mut Context) {
        if self.gossiper.has_changes() {
            self.react_to_gossip(ctx);
        }
        self.run_operations(ctx);
    }

    /// Starts an operation whose result nobody awaits.
    pub(super) fn begin(&mut self, operation: impl Operation + 'static, cause: Ticket) {
        self.operations.start(Box::new(operation), Parent::Nobody, cause);
    }

    /// A timestamp from this node's clock that is at least `floor` and above all that it gave before.
    pub(super) fn next_timestamp(&mut self, floor: Timestamp) -> Timestamp {
        self.last_timestamp = floor.max(Timestamp(self.last_timestamp.0 + 1));
        self.last_timestamp
    }
}

/// Looking at a node.
impl Node {
    pub fn id(&self) -> NodeId {
        self.id
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn system(&self) -> &SystemKeyspace {
        &self.system
    }

    pub fn schema(&self) -> &Rc<Schema> {
        &self.schema
    }

    /// The ring as this node believes it.
    pub fn ring(&self) -> &Rc<Ring> {
        &self.ring
    }

    pub fn gossiper(&self) -> &Gossiper {
        &self.gossiper
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// What the node says of itself.
    pub fn status(&self) -> Status {
        self.gossiper.local().status.value
    }

    pub fn started(&self) -> Time {
        self.started
    }

    pub fn accepts_clients(&self) -> bool {
        self.accepts_clients
    }

    /// The reads coordinated here that found replicas disagreeing.
    pub fn read_repairs(&self) -> u64 {
        self.read_repairs
    }

    pub fn is_settling(&self) -> bool {
        self.settling
    }

    pub fn is_drained(&self) -> bool {
        self.drained
    }

    pub fn is_handoff_paused(&self) -> bool {
        self.handoff_paused
    }

    /// The long work under way, each with the time at which it next acts by itself.
    pub fn activities(&self) -> impl Iterator<Item = (Activity, Option<Time>)> {
        self.operations.activities()
    }

    /// What keeps the node from being idle, if anything does.
    pub fn unfinished(&self) -> Option<&'static str> {
        if !self.operations.is_empty() {
            Some("has an operation under way")
        } else if self.store.is_busy() {
            Some("is flushing or compacting")
        } else if self.store.needs_sync() {
            Some("has not synced its commit log")
        } else if !self.system.batchlog.is_empty() {
            Some("has a batch to replay")
        } else if !self.deliverable_hints().is_empty() {
            Some("has hints to deliver")
        } else {
            None
        }
    }
}
