//! Hinted handoff: a coordinator keeps the writes that a replica missed, and delivers them when it is back.

use std::rc::Rc;

use super::ask::{Ask, count_good};
use super::operation::{Activity, DONE, Flow, Input, Operation, Scope};
use super::{Context, Node, NodeEvent, Request};
use crate::model::{Error, Mutation, NodeId, Now, Result, Second, Span, Ticket};
use crate::storage::Hint;

const PAGE_HINTS: u32 = 128;

impl Node {
    /// How long a node has been away, as the hint window counts it.
    pub fn absence(&self, target: NodeId, now: Now) -> Span {
        let oldest = self.store.oldest_hint(target).map_or(0, |oldest| now.wall.second().0 - oldest.0);
        self.gossiper.downtime(target, now).max(Span::seconds(oldest))
    }

    /// Stores a hint unless handoff is off or the target has been away too long. Tells whether it did.
    pub(super) fn hint(&mut self, target: NodeId, mutation: &Mutation, ctx: &mut Context) -> bool {
        if target == self.id || self.ring.member(target).is_none() {
            return false;
        }
        let wanted = self.config.hinted_handoff_enabled && self.absence(target, ctx.now) <= self.config.max_hint_window;
        if wanted {
            self.store_hint(target, mutation, ctx);
        } else {
            ctx.record(NodeEvent::HintSkipped { target });
        }
        wanted
    }

    pub(super) fn store_hint(&mut self, target: NodeId, mutation: &Mutation, ctx: &mut Context) {
        let Some(table) = self.schema.table_by_id(mutation.table) else { return };
        let (created, gc_grace_seconds) = (ctx.now.wall, table.params.gc_grace_seconds);
        self.store.add_hint(target, &Hint { mutation: mutation.clone(), created, gc_grace_seconds });
        ctx.record(NodeEvent::HintStored { target });
        self.tend_store(ctx);
    }

    /// A hint older than gc_grace could bring back data whose tombstone is gone.
    fn is_hint_live(&self, hint: &Hint, now: Second) -> bool {
        self.schema.table_by_id(hint.mutation.table).is_some_and(|table| {
            now.0 < hint.created.second().0 + i64::from(hint.gc_grace_seconds.min(table.params.gc_grace_seconds))
        })
    }

    pub(super) fn deliverable_hints(&self) -> Vec<NodeId> {
        let mut targets = self.store.hint_targets();
        targets
            .retain(|&target| !self.handoff_paused && self.gossiper.is_alive(target) && self.agrees_on_schema(target));
        targets
    }

    pub(super) fn dispatch_hints(&mut self) {
        for target in self.deliverable_hints() {
            if !self.activities().any(|(activity, _)| activity == Activity::HandingOff(target)) {
                self.begin(Handoff::new(target, target), Ticket::NONE);
            }
        }
    }

    pub(super) fn accept_hints(&mut self, target: NodeId, hints: &[Hint], ctx: &mut Context) -> Result<Span> {
        let mut cost = Span::ZERO;
        for hint in hints {
            let Ok(keyspace) = self.keyspace_of(hint.mutation.table) else { continue };
            let replication = &keyspace.replication;
            let token = hint.mutation.update.key.token;
            let mut owners = self.ring.replicas(replication, token);
            owners.extend(self.ring.pending(replication, token));
            if target != self.id {
                self.store.add_hint(target, hint);
            } else if !owners.contains(&self.id) {
                // The range has moved on since the hint was written.
                owners.into_iter().for_each(|owner| self.store.add_hint(owner, hint));
            } else if !self.system.is_truncated(hint.mutation.table, hint.created) {
                cost += self.apply(Rc::new(hint.mutation.clone()), ctx)?;
            }
        }
        self.tend_store(ctx);
        Ok(cost)
    }
}

/// Sends all hints for `target` to `receiver`, a page at a time. They differ when this node is leaving.
#[derive(Clone, Debug)]
pub(super) struct Handoff {
    target: NodeId,
    receiver: NodeId,
    /// Of the page under way.
    delivered: u32,
    expired: u32,
}

impl Handoff {
    pub fn new(target: NodeId, receiver: NodeId) -> Handoff {
        Handoff { target, receiver, delivered: 0, expired: 0 }
    }
}

impl Operation for Handoff {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        let Handoff { target, receiver, delivered, expired } = *self;
        if let Input::Child(_, result) = input {
            if count_good(&result?.into_replies()) == 0 {
                return Err(Error::refused(format!("/{}:7000 did not take the hints", receiver.address())));
            }
            op.node.store.drop_hints(target, delivered + expired);
            op.ctx.record(NodeEvent::HintsDelivered { target, delivered });
        }
        let mut hints = op.node.store.hint_page(target, PAGE_HINTS);
        let count = hints.len() as u32;
        if count == 0 || (op.node.handoff_paused && target == receiver) {
            return DONE;
        }
        hints.retain(|hint| op.node.is_hint_live(hint, op.ctx.now.wall.second()));
        (self.delivered, self.expired) = (hints.len() as u32, count - hints.len() as u32);
        let request = Request::Hints { target, hints: hints.into() };
        op.wait_for(Ask::all(&[receiver], &request, op.node.config.write_request_timeout))
    }

    fn activity(&self) -> Option<Activity> {
        Some(Activity::HandingOff(self.target))
    }
}
