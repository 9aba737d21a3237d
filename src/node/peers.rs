//! Turns gossip into beliefs about the ring, and runs the jobs that recur with its rounds.

use std::rc::Rc;

use super::operation::Input;
use super::{Context, Message, Node, NodeEvent, Timer};
use crate::gossip::{Change, GOSSIP_INTERVAL, Gossip, Status};
use crate::model::{NodeId, Token};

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
                    Change::Status => ring_changed = true,
                }
            }
            if ring_changed {
                self.rebuild_ring(ctx);
            }
        }
    }

    fn rebuild_ring(&mut self, ctx: &mut Context) {
        let claimed = ctx.host.ring(self.gossiper.members());
        // A token goes to the later process, as when a replacement finishes. A peer that is left with none is forgotten.
        let settled = claimed.arbitrate(&|id| self.gossiper.digest(id).generation);
        self.ring = settled.map_or_else(|| claimed.clone(), |members| ctx.host.ring(members));
        if self.ring.members().len() < claimed.members().len() {
            let ousted = claimed.members().iter().filter(|member| self.ring.member(member.id).is_none());
            ousted.filter(|member| member.id != self.id).for_each(|member| self.gossiper.evict(member.id, ctx.now));
        }
        for target in self.store.hint_targets().into_iter().filter(|&target| self.ring.member(target).is_none()) {
            self.store.drop_hints(target, self.store.hint_count(target));
        }
    }

    /// Gossips a status of this node, or of a dead one on its behalf.
    pub(super) fn announce(&mut self, node: NodeId, status: Status, tokens: Option<Rc<[Token]>>, ctx: &mut Context) {
        if node == self.id {
            self.gossiper.set_status(status, tokens);
        } else {
            self.gossiper.advertise(node, status, ctx.now);
        }
        self.record_status(node, status, ctx);
        self.react_to_gossip(ctx);
    }

    fn record_status(&self, node: NodeId, status: Status, ctx: &mut Context) {
        let member = self.gossiper.states(node).and_then(|states| states.member(node)).map(Rc::new);
        ctx.record(NodeEvent::Announced { node, status, member });
    }

    /// Peers take a node that shuts down for a normal one, so this also calls off its leaving or moving.
    pub(super) fn stop_gossip(&mut self, ctx: &mut Context) {
        let was_changing = matches!(self.status(), Status::Leaving | Status::Moving(_));
        self.gossiper.disable(&mut |to, gossip| ctx.send(to, Message::Gossip(gossip)));
        if was_changing {
            self.record_status(self.id, self.status(), ctx);
        }
    }

    pub(super) fn become_normal(&mut self, tokens: Rc<[Token]>, ctx: &mut Context) {
        self.system.tokens = tokens.clone();
        self.gossiper.set_load(self.store.load_bytes());
        self.announce(self.id, Status::Normal, Some(tokens), ctx);
    }
}
