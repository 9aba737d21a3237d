//! What a figure needs in place of the parts of the app that it leaves out: a way to choose a node, and to act on it.

use super::caption::Caption;
use super::intent::Tab;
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
    /// What a figure says of its own subject when the cluster has no news.
    pub(super) fn figure_caption(&self, views: &Views) -> Option<Caption> {
        let is_well =
            self.world().machines().all(|machine| machine.node().is_some()) && self.world().network().cuts().is_empty();
        if views.full || self.session().is_in_the_past() {
            return None;
        } else if let Some(trace) = self.trace.as_ref().filter(|_| views.panels.contains(&Tab::Request)) {
            return Some(Caption::of_request(trace));
        }
        let text = if views.storage {
            t!("A write goes to the commit log and the memtable. A full memtable is flushed to a new SSTable.")
        } else if views.panels.contains(&Tab::Gossip) {
            t!("Every node hears of the others by gossip. The longer one is silent, the more it is suspected.")
        } else if views.panels.contains(&Tab::Replicas) {
            t!("Each replica keeps its own copy. Where they differ, the newest timestamp wins.")
        } else {
            return None;
        };
        is_well.then(|| text.to_string().into())
    }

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
