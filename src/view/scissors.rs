//! Partitioning the network by hand: a line drawn between nodes or round them, or nodes chosen one by one.

use super::caption::Caption;
use super::choices::Choice;
use super::intent::Intent;
use super::layout::Layout;
use super::player::Player;
use super::shape::Point;
use super::words;
use crate::model::NodeId;

const MAX_POINTS: usize = 400;
/// A shorter stroke is a tap.
const SHORTEST: f32 = 30.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scissors {
    /// The line so far, while the pointer is down.
    pub stroke: Vec<Point>,
    /// The nodes that would be cut off.
    pub side: Vec<NodeId>,
}

fn length(stroke: &[Point]) -> f32 {
    stroke.windows(2).map(|pair| (pair[1] - pair[0]).length()).sum()
}

/// The smaller of the two groups that a stroke parts. One that comes back near its start is closed, and any other is
/// carried on straight at both ends.
pub(super) fn parted(stroke: &[Point], layout: &Layout) -> Vec<NodeId> {
    let (&[first, .., last], mut outline) = (stroke, stroke.to_vec()) else { return Vec::new() };
    let chord = (last - first).length();
    if chord > length(stroke) / 3.0 {
        let along = (last - first) * (1e4 / chord);
        let across = Point::new(along.y, -along.x);
        outline.extend([last + along, last + along + across, first - along + across, first - along]);
    }
    outline.push(first);
    let is_inside = |at: Point| {
        let crosses = |edge: &&[Point]| {
            (edge[0].y > at.y) != (edge[1].y > at.y)
                && at.x < edge[0].mix(edge[1], (at.y - edge[0].y) / (edge[1].y - edge[0].y)).x
        };
        outline.windows(2).filter(crosses).count() % 2 == 1
    };
    let inside = 2 * layout.seats.iter().filter(|seat| is_inside(seat.centre)).count() <= layout.seats.len();
    layout.seats.iter().filter(|seat| is_inside(seat.centre) == inside).map(|seat| seat.node).collect()
}

impl Scissors {
    pub fn toggle(&mut self, node: NodeId) {
        match self.side.binary_search(&node) {
            Ok(place) => _ = self.side.remove(place),
            Err(place) => self.side.insert(place, node),
        }
    }

    pub fn caption(&self, nodes: usize) -> Caption {
        if self.side.is_empty() || self.side.len() >= nodes {
            let text = t!("Draw a line between nodes or round them, or choose the nodes to cut off one by one.");
            return Caption::offering(text, t!("Cancel"), Choice::Scissors(false).into());
        }
        let text = t!("This parts {nodes} from the rest.", nodes = words::nodes(&self.side));
        Caption::offering(text, t!("Cut the network"), Choice::Snip.into())
    }
}

impl Player {
    /// The pointer has moved while down, or for `None` has lifted.
    pub(super) fn stroke(&mut self, point: Option<Point>) {
        let Some(scissors) = &mut self.choices.scissors else { return };
        let is_new = |point: &Point| scissors.stroke.last().is_none_or(|last| (*last - *point).length() > 5.0);
        scissors.stroke.extend(point.filter(|point| is_new(point) && scissors.stroke.len() < MAX_POINTS));
        let is_line = length(&scissors.stroke) > SHORTEST;
        if is_line {
            scissors.side = parted(&scissors.stroke, &self.stage.layout);
        }
        if point.is_none() {
            scissors.stroke.clear();
            if is_line {
                self.snip();
            }
        }
    }

    pub(super) fn snip(&mut self) {
        if let Some(scissors) = self.choices.scissors.take_if(|scissors| !scissors.side.is_empty()) {
            self.apply(Intent::Run(format!("partition {}", words::arguments(&scissors.side))));
        }
    }
}
