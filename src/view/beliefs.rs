//! The Gossip panel: who believes what of whom, and one node's phi over time.

use std::collections::VecDeque;

use super::status::{SUSPECT, Suspicion};
use super::words::{duration, sentences};
use crate::model::{NodeId, Span, Time};
use crate::sim::World;

/// The most nodes in the matrix.
const MAX_NODES: usize = 8;
const WINDOW: Span = Span::seconds(40);
const SAMPLE_INTERVAL: Span = Span::millis(200);

#[derive(Clone, Debug, PartialEq)]
pub enum Belief {
    Own,
    /// The observer has not heard of the node.
    Unknown,
    /// The observer is not running.
    Absent,
    Up(f32),
    Suspect(f32),
    Down,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Beliefs {
    pub lead: String,
    pub nodes: Vec<NodeId>,
    /// A row for each node, with its belief of each.
    pub rows: Vec<Vec<Belief>>,
    pub chart: Chart,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    pub title: String,
    pub since: String,
    pub threshold: f32,
    /// For each observer, points of age (0 is now, 1 the left edge) and phi.
    pub lines: Vec<(NodeId, Vec<(f32, f32)>)>,
}

/// Phi is not kept by anyone, so it is sampled as the run is watched.
#[derive(Clone, Debug, Default)]
pub struct Samples(VecDeque<(Time, Vec<Reading>)>);

/// An observer, a subject, and phi.
type Reading = (NodeId, NodeId, f32);

/// The selected node, those in trouble, and then the first of the rest, in order.
fn watched(world: &World, selected: Option<NodeId>) -> Vec<NodeId> {
    let silent =
        world.machines().filter(|machine| machine.node().is_none() || machine.frozen_until(world.time()).is_some());
    let troubled = silent.map(|machine| machine.id).take(MAX_NODES / 2);
    let mut nodes = Vec::new();
    for node in selected.into_iter().chain(troubled).chain(world.machines().map(|machine| machine.id).take(MAX_NODES)) {
        if let (Err(place), true) = (nodes.binary_search(&node), nodes.len() < MAX_NODES) {
            nodes.insert(place, node);
        }
    }
    nodes
}

fn opinion(world: &World, observer: NodeId, subject: NodeId) -> Option<Suspicion> {
    Suspicion::held_by(world.node(observer)?, subject, world.time())
}

impl Samples {
    pub fn take(&mut self, world: &World, selected: Option<NodeId>) {
        let now = world.time();
        if self.0.back().is_some_and(|(last, _)| (*last..*last + SAMPLE_INTERVAL).contains(&now)) {
            return;
        }
        self.0.retain(|(time, _)| *time < now && now - *time <= WINDOW);
        let nodes = watched(world, selected);
        let pairs = nodes.iter().flat_map(|&observer| nodes.iter().map(move |&subject| (observer, subject)));
        let readings = pairs
            .filter_map(|(observer, subject)| Some((observer, subject, opinion(world, observer, subject)?.phi as f32)));
        self.0.push_back((now, readings.collect()));
    }

    fn chart(&self, world: &World, nodes: &[NodeId], subject: NodeId) -> Chart {
        let threshold = world.machine(subject).map_or(8.0, |machine| machine.config.phi_convict_threshold as f32);
        let line = |&observer: &NodeId| {
            let points = self.0.iter().filter_map(|(time, readings)| {
                let (.., phi) = readings.iter().find(|reading| (reading.0, reading.1) == (observer, subject))?;
                Some(((world.time() - *time).0 as f32 / WINDOW.0 as f32, *phi))
            });
            (observer, points.collect())
        };
        Chart {
            title: t!("φ of {subject}, as each other node has it", subject),
            since: t!("{time} ago", time = duration(WINDOW)),
            threshold,
            lines: nodes.iter().map(line).collect(),
        }
    }

    pub fn beliefs(&self, world: &World, selected: Option<NodeId>) -> Option<Beliefs> {
        let nodes = watched(world, selected);
        let belief = |observer: NodeId, subject: NodeId| match opinion(world, observer, subject) {
            _ if world.node(observer).is_none() => Belief::Absent,
            _ if observer == subject => Belief::Own,
            None => Belief::Unknown,
            Some(opinion) if opinion.convicted => Belief::Down,
            Some(opinion) if opinion.phi > SUSPECT => Belief::Suspect(opinion.phi as f32),
            Some(opinion) => Belief::Up(opinion.phi as f32),
        };
        let rows =
            nodes.iter().map(|&observer| nodes.iter().map(|&subject| belief(observer, subject)).collect()).collect();
        let is_suspect = |&node: &NodeId| {
            world.node(node).is_none()
                || Suspicion::shown(world, node, None).is_some_and(|opinion| opinion.phi > SUSPECT)
        };
        let subject = selected.filter(is_suspect).or(nodes.iter().copied().find(is_suspect)).or(selected)?;
        let mut lead =
            t!("Each row is one node's own suspicion of the others. Past the threshold, it marks that node down.")
                .to_string();
        if world.machines().count() > nodes.len() {
            lead =
                sentences([lead, t!("Showing {shown} of {all}.", shown = nodes.len(), all = world.machines().count())]);
        }
        Some(Beliefs { lead, rows, chart: self.chart(world, &nodes, subject), nodes })
    }
}
