//! Where everything sits on the stage: the token ring outermost, racks in sectors inside it, the client at the centre.

use std::f32::consts::TAU;

use super::shape::{Arc, Curve, Point, text_width};
use super::words;
use crate::model::{Location, NodeId};
use crate::sim::Party;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seat {
    pub node: NodeId,
    pub centre: Point,
    pub radius: f32,
}

/// The sector that one rack's nodes share.
#[derive(Clone, Debug, PartialEq)]
pub struct Sector {
    pub label: String,
    pub location: Location,
    /// Along the outer edge of the nodes, from the first node's centre to the last's.
    pub arc: Arc,
    /// The turns that the label may take up.
    pub room: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub centre: Point,
    /// The outer edge of the token ring.
    pub radius: f32,
    /// 1 on a desktop, less on a phone.
    pub scale: f32,
    /// Sorted by node.
    pub seats: Vec<Seat>,
    pub sectors: Vec<Sector>,
    pub client_radius: f32,
}

/// The most replica bands that are drawn.
pub const MAX_BANDS: usize = 6;
/// Between the centres of neighbours, in node radii: room for the phi arcs of both.
const PITCH: f32 = 2.5;

impl Layout {
    pub fn new(size: Point, nodes: &[(NodeId, Location)], bands: usize) -> Layout {
        let half = (size.x.min(size.y) / 2.0).max(80.0);
        let scale = (half / 340.0).clamp(0.55, 1.5);
        let mut layout = Layout {
            centre: size * 0.5,
            radius: half - 12.0 - 20.0 * scale,
            scale,
            client_radius: (30.0 * scale).max(21.0),
            ..Layout::default()
        };
        let (last_band, thickness) = layout.band(bands.clamp(1, MAX_BANDS) - 1);
        layout.seat(nodes, last_band - thickness / 2.0 - 6.0 * scale);
        layout
    }

    /// The middle radius and thickness of the band for a range's first, second, … replica.
    pub fn band(&self, rank: usize) -> (f32, f32) {
        let (outer, inner, gap) = (24.0 * self.scale, 5.0 * self.scale, 3.5 * self.scale);
        match rank {
            0 => (self.radius - outer / 2.0, outer),
            _ => (self.radius - outer - rank as f32 * (inner + gap) + inner / 2.0, inner),
        }
    }

    pub fn label_size(&self) -> f32 {
        (11.0 * self.scale).max(9.0)
    }

    /// A rack's bracket, and the turns that its name takes up there, which are none if it does not fit.
    pub fn bracket(&self, sector: &Sector) -> (Arc, f32) {
        let arc = Arc { radius: sector.arc.radius + self.label_size() / 2.0 + 6.0 * self.scale, ..sector.arc };
        let label = (text_width(&sector.label, self.label_size()) + 10.0) / TAU / arc.radius;
        (arc, if label < sector.room.min(0.14) { label } else { 0.0 })
    }

    pub fn label_of(&self, sector: &Sector) -> Option<Point> {
        let (arc, label) = self.bracket(sector);
        (label > 0.0).then(|| arc.centre.toward((arc.from + arc.to) / 2.0, arc.radius))
    }

    fn seat(&mut self, nodes: &[(NodeId, Location)], room: f32) {
        let mut order: Vec<_> = nodes.iter().map(|(node, location)| (location, *node)).collect();
        order.sort();
        let racks: Vec<_> = order.chunk_by(|a, b| a.0 == b.0).collect();
        let datacenters = order.chunk_by(|a, b| a.0.datacenter == b.0.datacenter).count();
        let labelled = racks.len() > 1;
        let edge = room - if labelled { self.label_size() + 12.0 * self.scale } else { 4.0 * self.scale };

        // Sectors share the circle by their nodes, with a margin in each and a wider one between datacenters.
        let margin = if labelled { (nodes.len() as f32 * 0.02).max(0.3) } else { 0.0 };
        let divide = if datacenters > 1 { margin * 1.5 } else { 0.0 };
        let unit = 1.0 / (nodes.len() as f32 + margin * racks.len() as f32 + divide * datacenters as f32);
        let sizes: Vec<_> = racks.iter().map(|rack| (rack.len(), rack.len() as f32 * unit)).collect();
        let (radius, rows) = self.fit(&sizes, edge);

        // One rack starts with its first node at the top; several, with the first rack across the top.
        let mut start = -unit * if labelled { racks[0].len() as f32 } else { 1.0 } / 2.0;
        for (index, rack) in racks.iter().enumerate() {
            let (location, span) = (rack[0].0, sizes[index].1);
            let mut waiting = rack.iter();
            let counts = share_out(rack.len(), &capacities(span, radius, rows, edge));
            for (row, &count) in counts.iter().enumerate() {
                for (place, &(_, node)) in waiting.by_ref().take(count).enumerate() {
                    let turn = start + span * (place as f32 + 0.5) / count as f32;
                    let centre = self.centre.toward(turn, orbit(row, radius, edge));
                    self.seats.push(Seat { node, centre, radius });
                }
            }
            if labelled {
                let inset = (span / counts[0].max(1) as f32 / 2.0 - radius * 0.8 / edge / TAU).max(0.0);
                let arc = Arc { centre: self.centre, radius: edge, from: start + inset, to: start + span - inset };
                let label = words::place(location, datacenters > 1);
                self.sectors.push(Sector { label, location: location.clone(), arc, room: span });
            }
            let last_of_datacenter =
                racks.get(index + 1).is_none_or(|next| next[0].0.datacenter != location.datacenter);
            start += span + unit * (margin + if last_of_datacenter { divide } else { 0.0 });
        }
        self.seats.sort_by_key(|seat| seat.node);
    }

    /// The node radius and number of rows: as large as fits, with another row only for a clear gain.
    fn fit(&self, sectors: &[(usize, f32)], edge: f32) -> (f32, usize) {
        let mut best = (1.0, 1);
        for rows in 1..=12 {
            let fits = |radius: f32| {
                let clear = if rows == 1 { self.client_radius + 12.0 } else { edge * 0.3 };
                let seats = |span| capacities(span, radius, rows, edge).iter().sum::<usize>();
                orbit(rows - 1, radius, edge) - radius >= clear
                    && sectors.iter().all(|&(nodes, span)| seats(span) >= nodes)
            };
            let largest = (edge * 0.205).max(29.0_f32.min(edge * 0.26));
            let radius =
                std::iter::successors(Some(largest), |radius| Some(radius * 0.97)).take(120).find(|&r| fits(r));
            let needed = if best.0 < 15.0 { 1.05 } else { 1.6 };
            if let Some(radius) = radius.filter(|&radius| radius > best.0 * needed) {
                best = (radius, rows);
            }
        }
        best
    }

    pub fn seat_of(&self, node: NodeId) -> Option<&Seat> {
        self.seats.binary_search_by_key(&node, |seat| seat.node).ok().map(|index| &self.seats[index])
    }

    /// The centre and radius of a party's disc.
    pub fn disc(&self, party: Party) -> Option<(Point, f32)> {
        match party {
            Party::Client => Some((self.centre, self.client_radius)),
            Party::Node(node) => self.seat_of(node).map(|seat| (seat.centre, seat.radius)),
        }
    }

    /// The way from the edge of one disc to the edge of another. It bows inwards but keeps clear of the client, and
    /// the two directions take different lanes.
    pub fn route(&self, from: Party, to: Party) -> Option<Curve> {
        let ((start, start_radius), (end, end_radius)) = (self.disc(from)?, self.disc(to)?);
        let length = (end - start).length();
        if length < 1.0 {
            return None;
        }
        let side = Point::new(end.y - start.y, start.x - end.x) * (1.0 / length);
        let middle = start.mix(end, 0.5);
        let mut apex = middle;
        if from != Party::Client && to != Party::Client {
            let outward = middle - self.centre;
            let offset = outward.x * side.x + outward.y * side.y;
            let bowed = (offset.abs() - length * 0.14).max(self.client_radius + 20.0 * self.scale);
            apex = middle + side * (if offset < -1.0 { -bowed } else { bowed } - offset);
        }
        let control = middle.mix(apex + side * (5.0 * self.scale), 2.0);
        // A curve leaves each end at twice the speed of a straight line to its control point.
        let rim = |centre: Point, radius: f32| ((radius + 3.0) / (2.0 * (control - centre).length())).min(0.48);
        Some(Curve { start, control, end }.part(rim(start, start_radius), 1.0 - rim(end, end_radius)))
    }

    /// This layout with its nodes `share` of the way from where they sat in an earlier one. New nodes grow in place.
    pub fn gliding_from(&self, earlier: &Layout, share: f32) -> Layout {
        let mut layout = self.clone();
        for seat in &mut layout.seats {
            let old = earlier.seat_of(seat.node).copied().unwrap_or(Seat { radius: 0.0, ..*seat });
            seat.centre = old.centre.mix(seat.centre, share);
            seat.radius = old.radius + (seat.radius - old.radius) * share;
        }
        layout
    }
}

/// How far from the centre a row of nodes sits.
fn orbit(row: usize, radius: f32, edge: f32) -> f32 {
    edge - radius * (1.15 + row as f32 * PITCH)
}

/// How many nodes each row of a sector can hold.
fn capacities(span: f32, radius: f32, rows: usize, edge: f32) -> Vec<usize> {
    (0..rows).map(|row| (span * TAU * orbit(row, radius, edge) / (radius * PITCH)) as usize).collect()
}

/// Spreads nodes over rows in proportion to the rows' room.
fn share_out(nodes: usize, capacities: &[usize]) -> Vec<usize> {
    let (mut nodes, mut room) = (nodes, capacities.iter().sum::<usize>());
    let mut take = |capacity: usize| {
        let count = if room == 0 { nodes } else { (nodes * capacity).div_ceil(room) };
        (nodes, room) = (nodes - count, room - capacity);
        count
    };
    capacities.iter().map(|&capacity| take(capacity)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_never_touch_each_other_the_client_or_the_ring() {
        for (count, racks, datacenters) in [1, 2, 3, 6, 7, 12, 25, 30, 100, 200]
            .into_iter()
            .flat_map(|count| [(count, 1, 1), (count, 3, 1), (count, 3, 2), (count, 5, 3)])
        {
            let location = |id: u16| Location {
                datacenter: format!("dc{}", id % datacenters).into(),
                rack: format!("rack{}", id % racks).into(),
            };
            let nodes: Vec<_> = (1..=count).map(|id| (NodeId(id), location(id))).collect();
            for size in [Point::new(358.0, 358.0), Point::new(800.0, 700.0)] {
                let layout = Layout::new(size, &nodes, 3);
                assert_eq!(layout.seats.len(), nodes.len());
                for (index, seat) in layout.seats.iter().enumerate() {
                    let distance = (seat.centre - layout.centre).length();
                    assert!(seat.radius > 2.5, "{count} nodes in {racks} racks: {seat:?}");
                    assert!(distance + seat.radius < layout.band(2).0 && distance - seat.radius > layout.client_radius);
                    for other in &layout.seats[..index] {
                        assert!(
                            (seat.centre - other.centre).length() > 2.2 * seat.radius,
                            "{count}: {seat:?} {other:?}"
                        );
                    }
                }
            }
        }
    }
}
