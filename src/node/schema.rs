//! Taking in another node's schema, whether it was pushed here or is pulled because gossip shows another version.

use std::rc::Rc;

use super::ask::Ask;
use super::operation::{DONE, Flow, Input, Operation, Scope};
use super::{Context, Node, NodeEvent, Reply, Request};
use crate::model::{NodeId, Schema, Ticket};
use crate::ring::Replicas;

impl Node {
    pub(super) fn merge_schema(&mut self, other: &Rc<Schema>, ctx: &mut Context) {
        if self.schema.absorb(other) {
            self.read_latency.retain(|&table, _| self.schema.table_by_id(table).is_some());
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

    pub(super) fn pull_schema(&mut self) {
        let differing: Replicas =
            self.gossiper.live().iter().copied().filter(|&peer| !self.agrees_on_schema(peer)).collect();
        if !differing.is_empty()
            && let Some(&peer) = self.random.pick(&differing)
        {
            self.begin(SchemaPull(peer), Ticket::NONE);
        }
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
