//! What a figure needs in place of the parts of the app that it leaves out: a way to choose a node, and to act on it.

use super::page::Views;
use super::player::Player;
use crate::model::NodeId;

#[derive(Clone, Debug, PartialEq)]
pub struct NodeBar {
    /// Each node, and whether it runs. Empty where the ring is there to choose from.
    pub nodes: Vec<(NodeId, bool)>,
    pub selected: Option<NodeId>,
    /// The selected node and whether it runs, unless the storage view has its controls.
    pub target: Option<(NodeId, bool)>,
    pub can_remove: bool,
}

impl Player {
    pub(super) fn node_bar(&self, views: &Views) -> Option<NodeBar> {
        let mut nodes: Vec<_> = self.world().machines().map(|machine| (machine.id, machine.node().is_some())).collect();
        let selected = self.focus.node;
        let target = nodes.iter().copied().find(|(node, _)| Some(*node) == selected && !views.storage);
        if views.has_ring() {
            nodes.clear();
        }
        (!views.full && (views.has_ring() || views.storage || !views.panels.is_empty())).then_some(NodeBar {
            nodes,
            selected,
            target,
            can_remove: views.has_ring(),
        })
    }
}
