//! How long messages take, and which are lost.
//!
//! Every draw is a hash of the seed, the link, the verb and the moment, so one message more or less changes no other.

use std::rc::Rc;

use super::{Hop, Party};
use crate::model::{Location, NodeId, Span, Time, mix};
use crate::node::Verb;

const SAME_NODE: Span = Span(20);
const SAME_RACK: Span = Span(150);
const SAME_DATACENTER: Span = Span(250);
const BETWEEN_DATACENTERS: Span = Span::millis(30);
const MAX_JITTER: u64 = 200;

/// Some nodes, or all but some, which takes in those that join later.
#[derive(Clone, Debug, PartialEq)]
pub enum NodeSet {
    Only(Vec<NodeId>),
    Except(Vec<NodeId>),
}

impl NodeSet {
    pub const ALL: NodeSet = NodeSet::Except(Vec::new());

    pub fn contains(&self, node: NodeId) -> bool {
        match self {
            Self::Only(nodes) => nodes.contains(&node),
            Self::Except(nodes) => !nodes.contains(&node),
        }
    }
}

/// Nothing gets through in this one direction.
#[derive(Clone, Debug, PartialEq)]
pub struct Cut {
    pub from: NodeSet,
    pub to: NodeSet,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LossRule {
    /// `None` is every verb.
    pub verb: Option<Verb>,
    pub link: Cut,
    pub percent: u8,
}

#[derive(Clone, Copy, Debug, Default)]
struct Place {
    datacenter: usize,
    rack: usize,
    slowness: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Network {
    seed: u64,
    /// By node number; the indices point into `locations`.
    places: Vec<Place>,
    locations: Vec<Location>,
    /// One-way times between datacenters, where they are not the default. Later entries win.
    latencies: Vec<([Rc<str>; 2], Span)>,
    pub(super) cuts: Vec<Cut>,
    pub(super) losses: Vec<LossRule>,
    /// Single messages that are to be lost, each with when it departed.
    pub(super) dropped: Vec<(Verb, NodeId, NodeId, Time)>,
}

impl Network {
    pub(super) fn new(seed: u64) -> Network {
        Network { seed, ..Network::default() }
    }

    pub(super) fn attach(&mut self, node: NodeId, location: &Location) {
        if !self.locations.contains(location) {
            self.locations.push(location.clone());
        }
        let first = |test: &dyn Fn(&Location) -> bool| self.locations.iter().position(test).unwrap_or_default();
        let place = Place {
            datacenter: first(&|other| other.datacenter == location.datacenter),
            rack: first(&|other| other == location),
            slowness: Span::ZERO,
        };
        self.places.resize(self.places.len().max(node.index() + 1), Place::default());
        self.places[node.index()] = place;
    }

    pub(super) fn set_slowness(&mut self, node: NodeId, slowness: Span) {
        self.places[node.index()].slowness = slowness;
    }

    pub(super) fn set_latency(&mut self, datacenters: [Rc<str>; 2], latency: Span) {
        self.latencies.retain(|(pair, _)| *pair != datacenters);
        self.latencies.push((datacenters, latency));
    }

    /// Ends every cut, loss and slowness.
    pub(super) fn heal(&mut self) {
        self.cuts.clear();
        self.losses.clear();
        self.places.iter_mut().for_each(|place| place.slowness = Span::ZERO);
    }

    fn draw(&self, from: NodeId, to: NodeId, purpose: u64, time: Time) -> u64 {
        mix(
            self.seed ^ (u64::from(from.0) << 48 | u64::from(to.0) << 32 | purpose).wrapping_mul(0x9e37_79b9_7f4a_7c15),
            time.0 as u64,
        )
    }

    fn jitter(&self, from: NodeId, to: NodeId, purpose: u64, time: Time) -> Span {
        Span((((self.draw(from, to, purpose, time) >> 32) * MAX_JITTER) >> 32) as i64)
    }

    fn between(&self, a: &Rc<str>, b: &Rc<str>) -> Span {
        let set = self.latencies.iter().rev().find(|(pair, _)| pair.contains(a) && pair.contains(b));
        if a == b { SAME_DATACENTER } else { set.map_or(BETWEEN_DATACENTERS, |(_, latency)| *latency) }
    }

    pub(super) fn latency(&self, from: NodeId, to: NodeId, verb: Verb, time: Time) -> Span {
        let (here, there) = (self.places[from.index()], self.places.get(to.index()).copied().unwrap_or_default());
        let distance = match there {
            // A slow node is as slow to do its own work, but it takes its own replies at once.
            _ if from == to => return SAME_NODE + if verb.is_reply() { Span::ZERO } else { here.slowness },
            Place { rack, .. } if rack == here.rack => SAME_RACK,
            Place { datacenter, .. } if datacenter == here.datacenter => SAME_DATACENTER,
            _ => self.between(&self.locations[here.rack].datacenter, &self.locations[there.rack].datacenter),
        };
        distance + there.slowness + self.jitter(from, to, verb as u64, time)
    }

    /// Between a node and a client, which stands in `datacenter`, or else in the node's own.
    pub(super) fn client_latency(&self, node: NodeId, datacenter: Option<&Rc<str>>, time: Time) -> Span {
        let own = &self.locations[self.places[node.index()].rack].datacenter;
        self.between(own, datacenter.unwrap_or(own)) + self.jitter(node, NodeId(0), 0, time)
    }

    pub fn is_dropped(&self, hop: &Hop) -> bool {
        let (Some(verb), Party::Node(from), Party::Node(to)) = (hop.verb, hop.from, hop.to) else { return false };
        self.dropped.contains(&(verb, from, to, hop.departs))
    }

    /// Asked once of each message, as it arrives. `time` is when it departed.
    pub(super) fn loses(&mut self, from: NodeId, to: NodeId, verb: Verb, time: Time) -> bool {
        if let Some(index) = self.dropped.iter().position(|message| *message == (verb, from, to, time)) {
            self.dropped.remove(index);
            return true;
        }
        let strikes = |rule: &LossRule| {
            rule.verb.is_none_or(|chosen| chosen == verb)
                && rule.link.covers(from, to)
                && self.draw(from, to, 0x100 | verb as u64, time) % 100 < u64::from(rule.percent)
        };
        self.is_cut(from, to) || self.losses.iter().any(strikes)
    }

    pub fn is_cut(&self, from: NodeId, to: NodeId) -> bool {
        self.cuts.iter().any(|cut| cut.covers(from, to))
    }

    pub fn cuts(&self) -> &[Cut] {
        &self.cuts
    }

    /// The delay that a `slow` command put on all that the node receives.
    pub fn slowness(&self, node: NodeId) -> Span {
        self.places.get(node.index()).map_or(Span::ZERO, |place| place.slowness)
    }
}

impl Cut {
    /// A node can always reach itself.
    pub fn covers(&self, from: NodeId, to: NodeId) -> bool {
        from != to && self.from.contains(from) && self.to.contains(to)
    }

    /// The cuts that keep groups apart. A lone group is kept from everyone else.
    pub fn partition(groups: &[Vec<NodeId>]) -> Vec<Cut> {
        let cuts = groups.iter().flat_map(|group| {
            let others = groups.iter().flatten().copied().filter(|node| !group.contains(node)).collect();
            let outside = if groups.len() == 1 { NodeSet::Except(group.clone()) } else { NodeSet::Only(others) };
            let inside = NodeSet::Only(group.clone());
            [Cut { from: inside.clone(), to: outside.clone() }, Cut { from: outside, to: inside }]
        });
        cuts.collect()
    }
}
