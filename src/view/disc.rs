//! One node on the stage. Everything written about it lies inside its disc, where no line can cross it.

use super::layout::Seat;
use super::shape::{Arc, Colour, Form, Pen, Picture, Point, text_width};

/// A node's state, as far as its disc shows it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Disc {
    pub running: bool,
    /// Not yet, or no longer, a full member of the ring.
    pub transient: bool,
    pub selected: bool,
    /// On the smaller side of a cut in the network.
    pub fenced: bool,
    /// The memtable, as a share of the flush threshold.
    pub fill: f32,
    pub sstables: usize,
    /// Ways of saying what it is doing, longest first. The first that fits is shown.
    pub status: Vec<String>,
    /// The colour of a status that matters more than the SSTables, where there is room for only one of them.
    pub alert: Option<Colour>,
    /// An arc round the disc, from 0 to 1: phi against its threshold, or the progress of a membership change.
    pub dial: Option<(f32, Colour)>,
}

/// From this radius on, a disc has room for its name, memtable, SSTables and status together.
const LARGE: f32 = 34.0;
const MEDIUM: f32 = 24.0;
const SMALL: f32 = 15.0;

/// How far out from a node's centre its dial runs.
pub fn dial_radius(radius: f32) -> f32 {
    radius * 1.1 + 1.0
}

impl Disc {
    pub fn draw(&self, picture: &mut Picture, seat: &Seat) {
        let Seat { node, centre, radius } = *seat;
        let hue = if self.running { Colour::of(node) } else { Colour::Muted };
        let line = (radius * 0.045).clamp(1.0, 2.2);
        if self.fenced {
            picture.circle(centre, radius * 1.24, Pen::Fill, Colour::Danger, 0.1);
            picture.circle(centre, radius * 1.24, Pen::Dashes(line * 0.7), Colour::Danger, 0.9);
        }
        if self.selected && self.dial.is_none() {
            picture.circle(centre, dial_radius(radius) + 1.0, Pen::Fill, hue, 0.25);
        }
        picture.circle(centre, radius, Pen::Fill, Colour::Surface, 1.0);
        let wash = if radius < 7.0 {
            0.8
        } else if self.selected {
            0.16
        } else {
            0.09
        };
        picture.circle(centre, radius, Pen::Fill, hue, if self.running { wash } else { 0.04 });
        if radius < SMALL && self.alert == Some(Colour::Danger) {
            picture.circle(centre, radius, Pen::Fill, Colour::Danger, 0.4);
        }
        let solid = self.running && !self.transient;
        picture.circle(centre, radius, if solid { Pen::Line(line) } else { Pen::Dashes(line) }, hue, 1.0);
        if let Some((share, colour)) = self.dial {
            let (track, pen) = (Arc::circle(centre, dial_radius(radius)), Pen::Line(line * 1.6));
            picture.add(Form::Arc(track), pen, colour, 0.16);
            picture.add(Form::Arc(Arc { to: share.clamp(0.0, 1.0), ..track }), pen, colour, 1.0);
        }

        let row = |y: f32| centre + Point::new(0.0, radius * y);
        let ink = if self.running || radius < SMALL { Colour::Ink } else { Colour::Muted };
        if radius >= LARGE {
            picture.text(row(-0.48), node.to_string(), radius * 0.32, true, ink);
            self.memtable(picture, row(-0.11), radius * 1.12, hue);
            self.shelf(picture, row(0.16), radius * 1.12, hue);
            self.say(picture, row(0.48), radius * 1.44, (radius * 0.2).clamp(9.0, 13.0));
        } else if radius >= MEDIUM {
            picture.text(row(-0.42), node.to_string(), (radius * 0.4).min(13.0), true, ink);
            self.memtable(picture, row(0.0), radius * 1.12, hue);
            if self.alert.is_none() || !self.say(picture, row(0.4), radius * 1.56, 8.5) {
                self.shelf(picture, row(0.36), radius * 1.12, hue);
            }
        } else if radius >= SMALL {
            picture.text(row(-0.14), node.to_string(), radius * if node.0 < 100 { 0.58 } else { 0.52 }, true, ink);
            self.memtable(picture, row(0.42), radius, hue);
        } else if radius >= 7.0 {
            picture.text(centre, node.0.to_string(), radius * if node.0 < 100 { 0.95 } else { 0.76 }, true, ink);
        }
    }

    fn memtable(&self, picture: &mut Picture, middle: Point, width: f32, hue: Colour) {
        let size = Point::new(width, (width * 0.115).max(2.5));
        let bar = |share: f32| Form::Box {
            corner: middle - size * 0.5,
            size: Point::new((size.x * share.min(1.0)).max(size.y), size.y),
            rounding: size.y / 2.0,
        };
        picture.add(bar(1.0), Pen::Fill, hue, 0.22);
        if self.fill > 0.0 {
            picture.add(bar(self.fill), Pen::Fill, hue, 1.0);
        }
    }

    /// A block for each SSTable. They narrow when there are many.
    fn shelf(&self, picture: &mut Picture, middle: Point, width: f32, hue: Colour) {
        let count = self.sstables.min(24);
        let pitch = width / count.max(5) as f32;
        let size = Point::new(pitch * 0.76, width * 0.152);
        for place in 0..count {
            let centre = middle + Point::new((place as f32 - (count - 1) as f32 / 2.0) * pitch, 0.0);
            picture.add(Form::Box { corner: centre - size * 0.5, size, rounding: size.x * 0.25 }, Pen::Fill, hue, 0.85);
        }
    }

    fn say(&self, picture: &mut Picture, centre: Point, room: f32, size: f32) -> bool {
        let status = self.status.iter().find(|text| text_width(text, size) <= room);
        let colour = self.alert.unwrap_or(Colour::Muted);
        status.inspect(|text| picture.text(centre, text.as_str(), size, self.alert.is_some(), colour)).is_some()
    }
}
