//! Turns gossip into beliefs about the ring and the schema, and runs the jobs that recur with it.

use std::rc::Rc;

use super::ask::Ask;
use super::operation::{DONE, Flow, Input, Operation, Scope};
use super::{Context, Message, Node, NodeEvent, Reply, Request, Timer};
use crate::gossip::{Change, GOSSIP_INTERVAL, Gossip, Status};
use crate::model::{NodeId, Schema, Ticket, Token, sort};
use crate::ring::{Member, MemberState, Replicas};

/// Gossip rounds between tries to deliver hints and replay batches.
const HANDOFF_ROUNDS: u32 = 10;
/// Gossip rounds between broadcasts of the load, looks for compactions, and pulls of a differing schema.
const MINUTE_ROUNDS: u32 = 60;
/// Gossip rounds after which a restarted node takes clients, even if some peers are still down.
const SETTLE_ROUNDS: u32 = 8;

impl Node {
    pub(super) fn gossip_round(&mut self, ctx: &mut Context) {
        ctx.host.set_timer(Timer::Gossip, GOSSIP_INTERVAL);
        self.rounds += 1;
        if self.settling && (self.gossiper.unreachable().is_empty() || self.rounds >= SETTLE_ROUNDS) {
            (self.settling, self.accepts_clients) = (false, self.status() != Status::Shutdown);
        }
        if self.rounds.is_multiple_of(HANDOFF_ROUNDS) {
            self.dispatch_hints();
            self.replay_batches(ctx);
        }
        if self.rounds.is_multiple_of(MINUTE_ROUNDS) {
            self.catch_up(ctx);
        }
        // A node in its first minute pulls as soon as it sees another version.
        if self.rounds < MINUTE_ROUNDS || self.rounds.is_multiple_of(MINUTE_ROUNDS) {
            self.pull_schema();
        }
        let (now, threshold) = (ctx.now, self.config.phi_convict_threshold);
        self.gossiper.round(now, threshold, &mut |to, gossip| ctx.send(to, Message::Gossip(gossip)));
    }

    /// The jobs that follow the long clocks: each minute, and whenever those clocks jump.
    pub fn catch_up(&mut self, ctx: &mut Context) {
        self.gossiper.set_load(self.store.load_bytes());
        self.store.check_compactions(ctx.now.wall.second());
        self.tend_store(ctx);
    }

    pub(super) fn receive_gossip(&mut self, from: NodeId, gossip: Gossip, ctx: &mut Context) {
        match (self.shadow_round, &gossip) {
            (Some(op), Gossip::Ack(_)) => self.operations.post(op, Input::Shadow(gossip)),
            _ => self.gossiper.receive(from, gossip, ctx.now, &mut |to, gossip| ctx.send(to, Message::Gossip(gossip))),
        }
    }

    pub(super) fn react_to_gossip(&mut self, ctx: &mut Context) {
        while self.gossiper.has_changes() {
            let mut ring_changed = false;
            for change in self.gossiper.take_changes() {
                match change {
                    Change::Up(peer) => ctx.record(NodeEvent::MarkedUp(peer)),
                    Change::Down(peer, phi) => ctx.record(NodeEvent::MarkedDown { peer, phi }),
                    Change::Status(node) => {
                        ring_changed = true;
                        ctx.record(NodeEvent::Learned { node, status: self.gossiper.status(node) });
                    }
                }
            }
            if ring_changed {
                self.rebuild_ring(ctx);
            }
        }
    }

    fn rebuild_ring(&mut self, ctx: &mut Context) {
        let mut members = self.gossiper.members();
        for replaced in self.superseded(&members) {
            members.retain(|member| member.id != replaced);
            self.gossiper.evict(replaced, ctx.now);
        }
        self.ring = ctx.host.ring(members);
        for target in self.store.hint_targets().into_iter().filter(|&target| self.ring.member(target).is_none()) {
            self.store.drop_hints(target, self.store.hint_count(target));
        }
    }

    /// Members whose tokens a later process has taken over, as happens when a replacement finishes.
    fn superseded(&self, members: &[Member]) -> Vec<NodeId> {
        let owners =
            members.iter().filter(|member| !matches!(member.state, MemberState::Joining | MemberState::Replacing(_)));
        let claim =
            |member: &Member| (member.tokens.first().copied(), self.gossiper.digest(member.id).generation, member.id);
        let mut claims: Vec<_> = owners.map(claim).collect();
        sort(&mut claims);
        claims
            .windows(2)
            .filter(|pair| pair[0].0 == pair[1].0)
            .map(|pair| pair[0].2)
            .filter(|&id| id != self.id)
            .collect()
    }

    /// Gossips a status of this node, or of a dead one on its behalf.
    pub(super) fn announce(&mut self, node: NodeId, status: Status, tokens: Option<Rc<[Token]>>, ctx: &mut Context) {
        if node == self.id {
            self.gossiper.set_status(status, tokens);
        } else {
            self.gossiper.advertise(node, status, ctx.now);
        }
        let member = self.gossiper.states(node).and_then(|states| states.member(node)).map(Rc::new);
        ctx.record(NodeEvent::Announced { node, status, member });
        self.react_to_gossip(ctx);
    }

    pub(super) fn become_normal(&mut self, tokens: Rc<[Token]>, ctx: &mut Context) {
        self.system.tokens = tokens.clone();
        self.accepts_clients = true;
        self.gossiper.set_load(self.store.load_bytes());
        self.announce(self.id, Status::Normal, Some(tokens), ctx);
    }

    pub(super) fn merge_schema(&mut self, other: &Rc<Schema>, ctx: &mut Context) {
        let merged = self.schema.merge(other);
        if merged.version() != self.schema.version() {
            self.schema = if merged.version() == other.version() { other.clone() } else { Rc::new(merged) };
            self.store.set_schema(self.schema.clone());
            self.tend_store(ctx);
            self.gossiper.set_schema(self.schema.version());
            ctx.record(NodeEvent::SchemaChanged(self.schema.clone()));
        }
    }

    /// Whether a peer, by its gossip, has this node's schema.
    pub(super) fn agrees_on_schema(&self, peer: NodeId) -> bool {
        self.gossiper.states(peer).is_some_and(|states| states.schema.value == self.schema.version())
    }

    fn pull_schema(&mut self) {
        let differing: Replicas =
            self.gossiper.live().iter().copied().filter(|&peer| !self.agrees_on_schema(peer)).collect();
        if !differing.is_empty()
            && let Some(&peer) = self.random.pick(&differing)
        {
            self.begin(SchemaPull(peer), Ticket::NONE);
        }
    }

    pub(super) fn datacenter_of(&self, node: NodeId) -> Option<&Rc<str>> {
        self.gossiper.states(node).map(|states| &states.location().datacenter)
    }

    pub(super) fn is_local(&self, node: NodeId) -> bool {
        self.datacenter_of(node) == Some(&self.location.datacenter)
    }

    /// Those believed alive, in the snitch's order: this node, its rack, its datacenter, the rest.
    pub(super) fn closest_live(&self, nodes: &[NodeId]) -> Replicas {
        let mut live: Replicas = nodes.iter().copied().filter(|&node| self.gossiper.is_alive(node)).collect();
        live.sort_by_key(|&node| match self.gossiper.states(node) {
            _ if node == self.id => 0,
            Some(states) if *states.location() == self.location => 1,
            _ => 3 - u8::from(self.is_local(node)),
        });
        live
    }
}

#[derive(Clone, Debug)]
struct SchemaPull(NodeId);

impl Operation for SchemaPull {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        let Input::Child(_, result) = input else {
            return op.wait_for(Ask::all(&[self.0], &Request::SchemaPull, op.node.config.range_request_timeout));
        };
        if let Some((_, Reply::Schema(schema))) = result?.into_replies().first() {
            op.node.merge_schema(schema, op.ctx);
        }
        DONE
    }
}
