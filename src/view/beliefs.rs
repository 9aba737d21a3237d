//! The Gossip panel: who believes what of whom, and one node's phi over time.

use std::collections::VecDeque;

use super::chart::{Chart, strokes};
use super::shape::Colour;
use super::status::{SUSPECT, Suspicion};
use crate::model::{NodeId, Span, Time, sort_by};
use crate::sim::{Machine, World};

/// The most nodes in a matrix of figures, and in the chart. More are drawn as a map.
const MAX_NODES: usize = 8;
const MAX_DOUBTS: usize = 5;
const WINDOW: Span = Span::seconds(40);
const SAMPLE_INTERVAL: Span = Span::millis(200);
/// Where in the chart's height the threshold lies.
const THRESHOLD: f32 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq)]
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
    pub lead: &'static str,
    pub matrix: Matrix,
    pub chart: Chart,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Matrix {
    /// The nodes, and a row for each with its belief of each.
    Figures(Vec<NodeId>, Vec<Vec<Belief>>),
    Map(BeliefMap),
}

/// The same matrix with a cell for a dot. Nodes are in the stage's order, so a rack or a partition is a block.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BeliefMap {
    pub size: usize,
    /// Row, first column, length and class of each stretch of cells that are not simply up.
    pub runs: Vec<(usize, usize, usize, &'static str)>,
    /// Where another rack begins.
    pub seams: Vec<usize>,
    /// The nodes most in doubt, each with how many have marked it down, suspect it, and trust it.
    pub doubts: Vec<(NodeId, [usize; 3])>,
    pub verdict: String,
}

/// Phi is not kept by anyone, so it is sampled as the run is watched.
#[derive(Clone, Debug, Default)]
pub struct Samples(VecDeque<(Time, Vec<Reading>)>);

/// An observer, a subject, and phi.
type Reading = (NodeId, NodeId, f32);

impl Belief {
    fn of(world: &World, observer: NodeId, subject: NodeId) -> Belief {
        let Some(node) = world.node(observer) else { return Belief::Absent };
        match Suspicion::held_by(node, subject, world.time()) {
            _ if observer == subject => Belief::Own,
            None => Belief::Unknown,
            Some(opinion) if opinion.convicted => Belief::Down,
            Some(opinion) if opinion.phi > SUSPECT => Belief::Suspect(opinion.phi as f32),
            Some(opinion) => Belief::Up(opinion.phi as f32),
        }
    }

    pub fn class(self) -> &'static str {
        match self {
            Belief::Own | Belief::Up(_) => "up",
            Belief::Unknown | Belief::Absent => "blank",
            Belief::Suspect(_) => "suspect",
            Belief::Down => "down",
        }
    }
}

/// These nodes, those that are silent, and then the first of the rest, in order.
fn watched(world: &World, first: Option<NodeId>) -> Vec<NodeId> {
    let silent =
        world.machines().filter(|machine| machine.node().is_none() || machine.frozen_until(world.time()).is_some());
    let troubled = silent.map(|machine| machine.id).take(MAX_NODES / 2);
    let mut nodes = Vec::new();
    for node in first.into_iter().chain(troubled).chain(world.machines().map(|machine| machine.id).take(MAX_NODES)) {
        if let (Err(place), true) = (nodes.binary_search(&node), nodes.len() < MAX_NODES) {
            nodes.insert(place, node);
        }
    }
    nodes
}

impl BeliefMap {
    fn of(world: &World) -> BeliefMap {
        let mut order: Vec<&Machine> = world.machines().collect();
        sort_by(&mut order, |a, b| a.location.cmp(&b.location));
        let mut map = BeliefMap { size: order.len(), ..BeliefMap::default() };
        map.seams = (1..order.len()).filter(|&place| order[place].location != order[place - 1].location).collect();
        map.doubts = order.iter().map(|machine| (machine.id, [0; 3])).collect();
        for (row, observer) in order.iter().enumerate() {
            for (column, (subject, counts)) in map.doubts.iter_mut().enumerate() {
                let belief = Belief::of(world, observer.id, *subject);
                match belief {
                    Belief::Down => counts[0] += 1,
                    Belief::Suspect(_) => counts[1] += 1,
                    Belief::Up(_) => counts[2] += 1,
                    _ => {}
                }
                match map.runs.last_mut() {
                    _ if matches!(belief, Belief::Up(_) | Belief::Own) => {}
                    Some(run) if (run.0, run.1 + run.2, run.3) == (row, column, belief.class()) => run.2 += 1,
                    _ => map.runs.push((row, column, 1, belief.class())),
                }
            }
        }
        // Among hundreds of detectors, some one is always a few heartbeats behind.
        map.doubts.retain(|(_, [down, suspect, up])| *down > 0 || suspect * 20 > *up);
        sort_by(&mut map.doubts, |a, b| b.1[..2].cmp(&a.1[..2]));
        map.verdict = match map.doubts.len() {
            0 => t!("No node is in doubt.").into(),
            n => plural!("{n} node of {all} is in doubt.", "{n} nodes of {all} are in doubt.", n, all = map.size),
        };
        map.doubts.truncate(MAX_DOUBTS);
        map
    }
}

impl Samples {
    pub fn take(&mut self, world: &World, selected: Option<NodeId>) {
        let now = world.time();
        if self.0.back().is_some_and(|(last, _)| (*last..*last + SAMPLE_INTERVAL).contains(&now)) {
            return;
        }
        self.0.retain(|(time, _)| *time < now && now - *time <= WINDOW);
        let (nodes, mut readings) = (watched(world, selected), Vec::new());
        for node in nodes.iter().filter_map(|&observer| world.node(observer)) {
            let reading = |&subject| Some((node.id(), subject, Suspicion::held_by(node, subject, now)?.phi as f32));
            readings.extend(nodes.iter().filter_map(reading));
        }
        self.0.push_back((now, readings));
    }

    /// Since the last heartbeat, the detector can tell phi for any moment. Before it there are only the samples.
    fn points(&self, world: &World, observer: NodeId, subject: NodeId) -> Vec<(Time, f32)> {
        let (now, mut points) = (world.time(), Vec::new());
        if let Some(node) = world.node(observer) {
            let moments = (0..=WINDOW.0 / SAMPLE_INTERVAL.0).map(|back| now + SAMPLE_INTERVAL * -back);
            let phi = |time| Some((time, Suspicion::held_by(node, subject, time)?.phi as f32));
            points.extend(moments.map_while(phi).take_while(|(_, phi)| *phi > 0.0));
        }
        let known = points.last().map_or(now, |(time, _)| *time);
        for (time, readings) in self.0.iter().rev().filter(|(time, _)| *time < known) {
            let reading = readings.iter().find(|reading| (reading.0, reading.1) == (observer, subject));
            points.extend(reading.map(|(.., phi)| (*time, *phi)));
        }
        points.reverse();
        points
    }

    fn chart(&self, world: &World, observers: &[NodeId], subject: NodeId) -> Chart {
        let threshold = world.machine(subject).map_or(8.0, |machine| machine.config.phi_convict_threshold as f32);
        let title = match observers.len() < world.machines().count() {
            true => t!("φ of {subject}, as some other nodes have it", subject),
            false => t!("φ of {subject}, as each other node has it", subject),
        };
        let mut chart = Chart::over(WINDOW, title);
        chart.ticks = vec![(0.0, "0".into()), (THRESHOLD, format!("{threshold:.0}"))];
        chart.add("threshold", t!("marked down"), vec![vec![(0.0, THRESHOLD), (1.0, THRESHOLD)]]);
        for &observer in observers {
            let place = |(time, phi): (Time, f32)| {
                (1.0 - (world.time() - time).0 as f32 / WINDOW.0 as f32, (phi / threshold * THRESHOLD).min(1.1))
            };
            let points: Vec<_> = self.points(world, observer, subject).into_iter().map(place).collect();
            chart.add(Colour::of(observer).name(), "", strokes(&points, 0.04));
        }
        chart
    }

    pub fn beliefs(&self, world: &World, selected: Option<NodeId>) -> Option<Beliefs> {
        let nodes = watched(world, selected);
        let is_suspect = |&node: &NodeId| {
            world.node(node).is_none()
                || Suspicion::shown(world, node, None).is_some_and(|opinion| opinion.phi > SUSPECT)
        };
        let everyone = selected.into_iter().chain(world.machines().map(|machine| machine.id));
        let chart = self.chart(world, &nodes, { everyone }.find(is_suspect).or(selected)?);
        let lead =
            t!("Each row is one node's own suspicion of the others. Past the threshold, it marks that node down.");
        if world.machines().count() > MAX_NODES {
            return Some(Beliefs { lead, matrix: Matrix::Map(BeliefMap::of(world)), chart });
        }
        let row = |&observer: &NodeId| nodes.iter().map(|&subject| Belief::of(world, observer, subject)).collect();
        Some(Beliefs { lead, matrix: Matrix::Figures(nodes.clone(), nodes.iter().map(row).collect()), chart })
    }
}
