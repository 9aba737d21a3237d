//! When the cluster has nothing left to do, and the jumps of the long clocks that this allows.
//!
//! Dead nodes and stable partitions count as quiet once everyone has noticed them.

use std::rc::Rc;

use super::{Event, Sink, World};
use crate::model::{NodeId, Span, Ticket, Time, sorted_set};
use crate::node::Node;
use crate::ring::Member;

/// Without those only remembered from before a restart. Gossip cannot tell a node that such a one has left.
fn heard_members(node: &Node) -> impl Iterator<Item = &Member> {
    node.ring().members().iter().filter(|member| node.gossiper().digest(member.id).generation > 0)
}

impl World {
    /// Whether two nodes can gossip with each other.
    fn are_linked(&self, a: &Node, b: &Node) -> bool {
        let network = self.network();
        a.gossiper().is_enabled()
            && b.gossiper().is_enabled()
            && !network.is_cut(a.id(), b.id())
            && !network.is_cut(b.id(), a.id())
    }

    /// The sets of nodes between which news can travel, directly or through others. A node whose tokens another has
    /// taken is in none, since its peers ignore it.
    fn islands(&self) -> Vec<Vec<&Node>> {
        let is_heard = |node: &&Node| !node.status().owns_tokens() || self.ring().member(node.id()).is_some();
        let mut rest: Vec<&Node> = self.nodes().filter(is_heard).collect();
        let mut islands = Vec::new();
        while !rest.is_empty() {
            let mut island = vec![rest.remove(0)];
            let mut reached = 0;
            while let Some(&node) = island.get(reached) {
                island.extend(rest.extract_if(.., |other| self.are_linked(node, other)));
                reached += 1;
            }
            islands.push(island);
        }
        islands
    }

    /// Something about a node or the ring that gossip has yet to bring to a node that it can reach.
    pub(super) fn unheard_news(&self) -> Option<String> {
        if let Some(node) = self.nodes().find(|node| node.is_settling()) {
            return Some(format!("{} is waiting for gossip to settle", node.id()));
        }
        self.islands().iter().find_map(|island| {
            let mut pairs = island.iter().flat_map(|a| island.iter().map(move |b| (*a, *b)));
            pairs.find_map(|(a, b)| {
                let (own, gossiper) = (b.gossiper().local(), a.gossiper());
                let heard = gossiper.digest(b.id()).generation == b.gossiper().digest(b.id()).generation
                    && gossiper
                        .states(b.id())
                        .is_some_and(|states| states.status == own.status && states.schema == own.schema)
                    && (gossiper.is_alive(b.id()) || b.status().is_dead() || !self.are_linked(a, b))
                    && (a.id() != island[0].id()
                        || Rc::ptr_eq(a.ring(), b.ring())
                        || heard_members(a).eq(heard_members(b)));
                (!heard).then(|| format!("{} and {} have not heard the same news", a.id(), b.id()))
            })
        })
    }

    /// A node that some peer still takes to be joining, though its process has ended.
    pub(super) fn abandoned_join(&self) -> Option<NodeId> {
        let members = self
            .nodes()
            .filter(|node| node.gossiper().is_enabled() && node.ring().is_changing())
            .flat_map(|node| node.ring().members());
        let mut joining = members.filter(|member| !member.state.is_owner());
        joining.find(|member| self.node(member.id).is_none()).map(|member| member.id)
    }

    fn disagreement(&self) -> Option<String> {
        self.islands().iter().find_map(|island| {
            let ids = sorted_set(island.iter().map(|node| node.id()).collect());
            island.iter().filter(|node| node.gossiper().is_enabled()).find_map(|node| {
                let mut live = node.gossiper().live().iter();
                if let Some(lost) = live.find(|peer| ids.binary_search(peer).is_err()) {
                    return Some(format!("{} still believes that {lost} is up", node.id()));
                }
                let differs = node.schema().version() != island[0].schema().version();
                differs.then(|| format!("{} and {} have different schemas", island[0].id(), node.id()))
            })
        })
    }

    /// What keeps the cluster from being quiet, if anything does.
    pub fn unrest(&self) -> Option<String> {
        if !self.drivers.is_idle() {
            return Some("a client is waiting for an answer".into());
        } else if self.is_changing_ring() {
            return Some("the ring is changing".into());
        }
        let busy = self.machines().find_map(|machine| {
            let work = machine.frozen_until(self.time()).map(|_| "is frozen").or(machine.node()?.unfinished())?;
            Some(format!("{} {work}", machine.id))
        });
        busy.or_else(|| self.abandoned_join().map(|id| format!("{id} is still taken to be joining")))
            .or_else(|| self.disagreement())
            .or_else(|| self.unheard_news())
    }

    /// Moves the long clocks to `end`, or to the first moment before it at which a node has work to do.
    pub(super) fn jump_towards(&mut self, end: Time, ticket: Ticket, sink: &mut Sink) {
        let deadlines = self.nodes().filter_map(|node| {
            let now = self.now_on(node.id()).wall.second();
            Some(Span::seconds((node.store().next_check(now)?.0 - now.0).clamp(1, Span::MAX.0 / 1_000_000)))
        });
        let jump = deadlines.fold(end - self.now().elapsed, Ord::min);
        self.wire.skipped += jump;
        sink.record(self.time(), ticket, Event::Skipped(jump));
        for id in self.nodes().map(Node::id).collect::<Vec<_>>() {
            self.drive(id, Ticket::NONE, sink, Node::catch_up);
        }
    }
}
