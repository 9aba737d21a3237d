//! Joining the ring, with new tokens or with those of a dead node.

use std::rc::Rc;

use crate::gossip::{Gossip, RING_DELAY, Status};
use crate::model::{Error, NodeId, Result, Span, Time, Token};
use crate::node::operation::{Activity, DONE, Flow, Input, Operation, Scope, Stage};
use crate::node::stream::StreamPlan;
use crate::node::{Message, Node};
use crate::ring::{MemberState, Movement, allocate};

const SHADOW_RETRY: Span = Span::seconds(5);
const SHADOW_LIMIT: Span = Span::seconds(60);
/// Time for gossip to settle and the schema to arrive.
const SETTLE_WAIT: Span = Span::seconds(8);
/// How long a node to be replaced must stay silent.
const REPLACE_WAIT: Span = Span::seconds(60);

/// The start-up options of a node that has no tokens yet.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Join {
    /// `initial_token`; empty to have them allocated.
    pub tokens: Vec<Token>,
    /// `replace_address_first_boot`.
    pub replace: Option<NodeId>,
    /// `consistent.rangemovement=false`: stream from any live replica, and join beside other changes.
    pub inconsistent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Shadowing,
    Settling,
    Announcing,
    Streaming,
}

#[derive(Clone, Debug)]
pub(in crate::node) struct Bootstrap {
    join: Join,
    is_seed: bool,
    phase: Phase,
    started: Time,
}

impl Bootstrap {
    pub fn new(join: Join, is_seed: bool) -> Bootstrap {
        Bootstrap { join, is_seed, phase: Phase::Shadowing, started: Time::default() }
    }

    fn streams(&self, node: &Node) -> bool {
        self.join.replace.is_some() || (node.config.auto_bootstrap && !self.is_seed)
    }

    /// Asks the seeds for all that they know, without yet telling them of this node.
    fn shadow_round(&mut self, op: &mut Scope) -> Flow {
        let waited = op.now() - self.started;
        if op.node.gossiper.seeds().is_empty() || (self.is_seed && waited >= RING_DELAY) {
            return self.begin_gossip(Gossip::Ack(Vec::new()), op);
        } else if waited >= SHADOW_LIMIT {
            return Err(Error::refused("Unable to gossip with any peers"));
        }
        op.node.shadow_round = Some(op.id());
        for &seed in op.node.gossiper.seeds() {
            op.ctx.send(seed, Message::Gossip(Gossip::Syn(Box::new([]))));
        }
        op.set_alarm(SHADOW_RETRY)
    }

    fn begin_gossip(&mut self, known: Gossip, op: &mut Scope) -> Flow {
        let me = op.node.id;
        let owner = |id| known.states().find(|(other, states)| *other == id && states.status.value.owns_tokens());
        match self.join.replace.map(|dead| (dead, owner(dead))) {
            Some((_, Some((_, states)))) => self.join.tokens = states.tokens.value.to_vec(),
            Some((dead, None)) => {
                return Err(Error::refused(format!(
                    "Cannot replace_address /{}:7000 because it doesn't exist in gossip",
                    dead.address()
                )));
            }
            None => {}
        }
        if owner(me).is_some() && self.join.replace != Some(me) {
            return Err(Error::refused(format!(
                "A node with address /{}:7000 already exists, cancelling join. Use cassandra.replace_address if you want to replace this node.",
                me.address()
            )));
        }
        op.node.shadow_round = None;
        op.node.gossiper.enable(op.ctx.now);
        op.node.receive_gossip(me, known.into_states(), op.ctx);
        op.node.react_to_gossip(op.ctx);
        if self.join.replace == Some(me) {
            op.node.announce(me, Status::Hibernate, Some(self.join.tokens[..].into()), op.ctx);
        }
        self.phase = Phase::Settling;
        op.set_alarm(if self.join.replace.is_some_and(|dead| dead != me) { REPLACE_WAIT } else { SETTLE_WAIT })
    }

    fn choose_tokens(&self, node: &mut Node) -> Result<Rc<[Token]>> {
        if self.join.tokens.is_empty() {
            let (count, factor) = (node.config.num_tokens, node.config.allocate_tokens_for_local_replication_factor);
            return Ok(allocate(
                node.ring.partitioner(),
                node.ring.members(),
                &node.location,
                count,
                factor,
                &mut node.random,
            )?
            .into());
        }
        match node.ring.tokens().find(|(token, _)| self.join.replace.is_none() && self.join.tokens.contains(token)) {
            Some((token, _)) => Err(Error::refused(format!(
                "Bootstrapping to existing token {token} is not allowed (decommission/removenode the old node first)."
            ))),
            None => Ok(self.join.tokens[..].into()),
        }
    }

    fn announce(&mut self, op: &mut Scope) -> Flow {
        let node = &mut *op.node;
        let live = node.gossiper.live();
        if !live.is_empty() && !live.iter().any(|&peer| node.agrees_on_schema(peer)) {
            return Err(Error::refused("Didn't receive schemas for all known versions within the timeout."));
        }
        let busy = node.ring.members().iter().any(|member| member.state != MemberState::Normal);
        if busy && self.streams(node) && !self.join.inconsistent && self.join.replace.is_none() {
            return Err(Error::refused(
                "Other bootstrapping/leaving/moving nodes detected, cannot bootstrap while cassandra.consistent.rangemovement is true",
            ));
        }
        let tokens = self.choose_tokens(node)?;
        self.join.tokens = tokens.to_vec();
        match self.join.replace {
            _ if !self.streams(node) => return self.finish(op),
            Some(dead) if dead == node.id => {}
            Some(dead) => {
                assure_dead(dead, node)?;
                node.announce(node.id, Status::BootReplace(dead), Some(tokens), op.ctx);
            }
            None => node.announce(node.id, Status::Boot, Some(tokens), op.ctx),
        }
        self.phase = Phase::Announcing;
        op.set_alarm(RING_DELAY)
    }

    fn plan(&self, node: &Node) -> Result<StreamPlan> {
        let from_survivor = |movement: &Movement| {
            let survivors: Vec<NodeId> =
                movement.before.iter().copied().filter(|&holder| Some(holder) != self.join.replace).collect();
            node.any_source(&survivors, movement)
        };
        if self.join.replace == Some(node.id) {
            return node.plan_own_ranges(None, from_survivor);
        }
        node.plan_movements(|movement, target| match self.join.replace {
            _ if target != node.id => Ok(None),
            None if !self.join.inconsistent => node.strict_source(movement, target),
            _ => from_survivor(movement),
        })
    }

    fn finish(&self, op: &mut Scope) -> Flow {
        if let Some(dead) = self.join.replace.filter(|&dead| dead != op.node.id) {
            assure_dead(dead, op.node)?;
            // A token goes to the later generation, and the dead node may have been started for a while since.
            op.node.gossiper.outrank(dead, op.ctx.now);
        }
        op.node.accepts_clients = true;
        op.node.become_normal(self.join.tokens[..].into(), op.ctx);
        DONE
    }
}

fn assure_dead(replaced: NodeId, node: &Node) -> Result<()> {
    if node.gossiper.is_alive(replaced) { Err(Error::refused("Cannot replace a live node... ")) } else { Ok(()) }
}

impl Operation for Bootstrap {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        if self.phase != Phase::Shadowing {
            op.node.assure_gossiping()?;
        }
        match (self.phase, input) {
            (_, Input::Start) => {
                self.started = op.now();
                self.shadow_round(op)
            }
            (Phase::Shadowing, Input::Shadow(known)) => self.begin_gossip(known, op),
            (Phase::Shadowing, _) => self.shadow_round(op),
            (Phase::Settling, _) => self.announce(op),
            (Phase::Announcing, _) => {
                self.phase = Phase::Streaming;
                self.plan(op.node)?.run(op)
            }
            (Phase::Streaming, Input::Child(_, Err(error))) => Err(error),
            (Phase::Streaming, _) => self.finish(op),
        }
    }

    fn activity(&self) -> Option<Activity> {
        Some(Activity::Joining(match self.phase {
            Phase::Shadowing | Phase::Settling => Stage::Preparing,
            Phase::Announcing => Stage::Announcing,
            Phase::Streaming => Stage::Streaming,
        }))
    }
}
