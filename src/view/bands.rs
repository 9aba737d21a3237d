//! The token ring: an outer band coloured by each range's first replica, and a thin band for each further replica.

use std::f32::consts::TAU;

use super::layout::{Layout, MAX_BANDS};
use super::shape::{Arc, Colour, Form, Pen, Picture, text_width};
use crate::model::{NodeId, Replication, Token, TokenRange};
use crate::ring::{Movement, Partitioner, Ring, Verdict};

/// What the ring is a picture of.
pub struct Bands<'a> {
    pub ring: &'a Ring,
    pub replication: &'a Replication,
    /// Ranges of other nodes are dimmed.
    pub highlight: Option<NodeId>,
    /// Is highlighted, though less so, when the ranges are too many to tell apart.
    pub selected: Option<NodeId>,
    /// A key's token, marked with the walk to its replicas.
    pub key: Option<Token>,
}

/// The arc of a range at some radius. It ends past 1 when the range wraps.
pub fn arc_of(layout: &Layout, partitioner: Partitioner, range: TokenRange, radius: f32) -> Arc {
    let from = partitioner.fraction(range.start);
    Arc { centre: layout.centre, radius, from: from as f32, to: (from + partitioner.size(range)) as f32 }
}

impl Bands<'_> {
    pub fn draw(&self, layout: &Layout) -> Picture {
        let mut picture = Picture::default();
        let movements = self.ring.movements(self.replication);
        if self.ring.tokens().len() == 0 {
            let (radius, thickness) = layout.band(0);
            picture.circle(layout.centre, radius, Pen::Slab(thickness), Colour::Raised, 1.0);
        }
        self.ranges(&mut picture, layout, &movements);
        self.hatch(&mut picture, layout, &movements);
        if let Some(token) = self.key {
            self.walk(&mut picture, layout, token);
        }
        racks(&mut picture, layout);
        picture
    }

    fn ranges(&self, picture: &mut Picture, layout: &Layout, movements: &[Movement]) {
        let partitioner = self.ring.partitioner();
        let roomy = self.ring.tokens().len() as f32 * 9.0 < layout.radius * TAU;
        let highlight = self.highlight.or(self.selected.filter(|_| !roomy));
        let dimmed = if self.highlight.is_some() { 0.14 } else { 0.45 };
        let mut start = None;
        for range in self.ring.ranges() {
            // A range narrower than a pixel is drawn as part of the next.
            let drawn = TokenRange { start: *start.get_or_insert(range.start), end: range.end };
            let whole = arc_of(layout, partitioner, drawn, layout.radius);
            let length = (whole.to - whole.from) * TAU * layout.radius;
            if length < 1.2 {
                continue;
            }
            start = None;
            let gap = if roomy { (1.5 * layout.scale).min(length / 4.0) / TAU / layout.radius } else { 0.0 };
            let replicas = self.ring.replicas(self.replication, range.end);
            for (rank, &node) in replicas.iter().take(MAX_BANDS).enumerate() {
                let (radius, thickness) = layout.band(rank);
                let arc = Arc { radius, from: whole.from + gap, to: whole.to - gap, ..whole };
                let lit = highlight.is_none_or(|chosen| chosen == node);
                let opacity = if lit { 1.0 } else { dimmed };
                if roomy {
                    let corner = (5.0 * layout.scale).min(thickness / 2.0).min(length / 8.0);
                    picture.add(Form::Band { arc, thickness, corner }, Pen::Fill, Colour::of(node), opacity);
                } else {
                    picture.add(Form::Arc(arc), Pen::Slab(thickness), Colour::of(node), opacity);
                }
                let (name, size) = (node.to_string(), layout.label_size());
                let moving = || movements.iter().any(|movement| range.contains(movement.range.end));
                if rank == 0 && lit && text_width(&name, size) + 12.0 < length && !moving() {
                    picture.text_along(arc, name, size, Colour::OnHue);
                }
            }
        }
    }

    /// Stripes, in the colour of the node that gains, over each range that changes hands.
    fn hatch(&self, picture: &mut Picture, layout: &Layout, movements: &[Movement]) {
        let (radius, thickness) = layout.band(0);
        for movement in movements {
            let gainer = movement.after.iter().find(|node| !movement.before.contains(node));
            let arc = Form::Arc(arc_of(layout, self.ring.partitioner(), movement.range, radius));
            picture.add(arc.clone(), Pen::Slab(thickness + 1.0), Colour::Surface, 0.84);
            picture.add(arc, Pen::Hatch(thickness), gainer.map_or(Colour::Muted, |&node| Colour::of(node)), 1.0);
        }
    }

    /// A pin at the token, and a line round the outside to its last replica, with a mark at each token passed.
    fn walk(&self, picture: &mut Picture, layout: &Layout, token: Token) {
        let partitioner = self.ring.partitioner();
        let (radius, unit) = (layout.radius + 4.0 + 5.0 * layout.scale, layout.scale.max(0.75));
        let place = |token| layout.centre.toward(partitioner.fraction(token) as f32, radius);
        let steps = self.ring.walk(self.replication, token);
        if let Some(last) = steps.last().filter(|last| last.token != token) {
            let arc = arc_of(layout, partitioner, TokenRange { start: token, end: last.token }, radius);
            picture.add(Form::Arc(arc), Pen::Line(1.5), Colour::Ink, 0.55);
        }
        for step in steps {
            let centre = place(step.token);
            match step.verdict {
                Verdict::Replica => {
                    picture.circle(centre, 6.0 * unit, Pen::Fill, Colour::Surface, 1.0);
                    picture.circle(centre, 4.5 * unit, Pen::Fill, Colour::of(step.node), 1.0);
                }
                Verdict::SameRack => {
                    picture.circle(centre, 6.0 * unit, Pen::Fill, Colour::Surface, 1.0);
                    picture.add(Form::Cross { centre, reach: 3.0 * unit }, Pen::Line(1.8), Colour::of(step.node), 1.0);
                }
                Verdict::AlreadyReplica | Verdict::DatacenterFull => {}
            }
        }
        let turn = partitioner.fraction(token) as f32;
        let pin = Form::Pin { tip: layout.centre.toward(turn, radius + 1.0), turn, size: 16.0 * unit };
        picture.add(pin, Pen::Fill, Colour::Ink, 1.0);
    }
}

/// A bracket round each rack's nodes, broken by the rack's name where that fits.
fn racks(picture: &mut Picture, layout: &Layout) {
    let size = layout.label_size();
    for sector in &layout.sectors {
        let (arc, label) = layout.bracket(sector);
        if label > 0.0 {
            picture.text_along(arc, sector.label.clone(), size, Colour::Muted);
        }
        let middle = (arc.from + arc.to) / 2.0;
        for half in [Arc { to: middle - label / 2.0, ..arc }, Arc { from: middle + label / 2.0, ..arc }] {
            if half.from < half.to {
                picture.add(Form::Arc(half), Pen::Line(1.0), Colour::Muted, 0.4);
            }
        }
    }
}
