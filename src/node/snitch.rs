//! Where other nodes stand, by their gossip, and which of them are closest.

use std::rc::Rc;

use super::Node;
use crate::model::NodeId;
use crate::ring::Replicas;

impl Node {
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
