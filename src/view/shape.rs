//! A picture as plain data: what the canvas paints, and what tests inspect.

use std::f32::consts::TAU;
use std::ops::{Add, Mul, Sub};

use crate::model::NodeId;

/// In CSS pixels, from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    pub const fn new(x: f32, y: f32) -> Point {
        Point { x, y }
    }

    /// The point `radius` away, at `turn` of a full circle clockwise from the top.
    pub fn toward(self, turn: f32, radius: f32) -> Point {
        let (sine, cosine) = libm::sincosf(turn * TAU);
        self + Point::new(sine, -cosine) * radius
    }

    pub fn length(self) -> f32 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    pub fn mix(self, other: Point, share: f32) -> Point {
        self + (other - self) * share
    }
}

impl Add for Point {
    type Output = Point;
    fn add(self, other: Point) -> Point {
        Point::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Point;
    fn sub(self, other: Point) -> Point {
        Point::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Point {
    type Output = Point;
    fn mul(self, factor: f32) -> Point {
        Point::new(self.x * factor, self.y * factor)
    }
}

/// A quadratic Bézier curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Curve {
    pub start: Point,
    pub control: Point,
    pub end: Point,
}

impl Curve {
    pub fn at(self, t: f32) -> Point {
        self.start.mix(self.control, t).mix(self.control.mix(self.end, t), t)
    }

    /// The stretch between two values of `t`.
    pub fn part(self, from: f32, to: f32) -> Curve {
        let control = self.start.mix(self.control, from).mix(self.control.mix(self.end, from), to);
        Curve { start: self.at(from), control, end: self.at(to) }
    }
}

/// A colour by its role. The stylesheet has a custom property of each name, for each theme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Ink,
    Muted,
    Surface,
    Raised,
    Danger,
    /// Text on a node's colour.
    OnHue,
    Hue(u8),
}

impl Colour {
    pub const HUES: u8 = 10;
    /// Custom properties, in the order of [`Colour::index`].
    pub const NAMES: [&str; 16] = [
        "ink", "muted", "surface", "raised", "danger", "on-hue", "hue0", "hue1", "hue2", "hue3", "hue4", "hue5",
        "hue6", "hue7", "hue8", "hue9",
    ];

    pub fn of(node: NodeId) -> Colour {
        Colour::Hue((node.0.saturating_sub(1) % u16::from(Self::HUES)) as u8)
    }

    pub fn index(self) -> usize {
        match self {
            Self::Ink => 0,
            Self::Muted => 1,
            Self::Surface => 2,
            Self::Raised => 3,
            Self::Danger => 4,
            Self::OnHue => 5,
            Self::Hue(hue) => 6 + usize::from(hue),
        }
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self.index()]
    }
}

/// Part of a circle, from one turn clockwise to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arc {
    pub centre: Point,
    pub radius: f32,
    pub from: f32,
    pub to: f32,
}

impl Arc {
    pub fn circle(centre: Point, radius: f32) -> Arc {
        Arc { centre, radius, from: 0.0, to: 1.0 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Arc(Arc),
    /// A stretch of a ring of some thickness, with rounded corners.
    Band {
        arc: Arc,
        thickness: f32,
        corner: f32,
    },
    Curve(Curve),
    /// Straight lines from each point to the next.
    Path(Vec<Point>),
    Box {
        corner: Point,
        size: Point,
        rounding: f32,
    },
    Cross {
        centre: Point,
        reach: f32,
    },
    /// A map pin whose head lies toward `turn` from its tip.
    Pin {
        tip: Point,
        turn: f32,
        size: f32,
    },
    /// Centred on a point, and rotated clockwise by `turn`.
    Text {
        centre: Point,
        text: String,
        size: f32,
        bold: bool,
        turn: f32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pen {
    Fill,
    /// A line of this width, with round ends.
    Line(f32),
    Dashes(f32),
    /// A line of this width with square ends.
    Slab(f32),
    /// The same, in diagonal stripes.
    Hatch(f32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub form: Form,
    pub pen: Pen,
    pub colour: Colour,
    pub opacity: f32,
}

/// A rectangle, by two opposite corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub least: Point,
    pub most: Point,
}

impl Bounds {
    pub const NONE: Bounds = Bounds { least: Point::new(f32::MAX, f32::MAX), most: Point::new(f32::MIN, f32::MIN) };

    pub fn with(self, other: Bounds) -> Bounds {
        let least = Point::new(self.least.x.min(other.least.x), self.least.y.min(other.least.y));
        Bounds { least, most: Point::new(self.most.x.max(other.most.x), self.most.y.max(other.most.y)) }
    }

    pub fn area(self) -> f32 {
        (self.most.x - self.least.x) * (self.most.y - self.least.y)
    }
}

/// Shapes in the order of painting.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture(pub Vec<Shape>);

impl Picture {
    pub fn add(&mut self, form: Form, pen: Pen, colour: Colour, opacity: f32) {
        self.0.push(Shape { form, pen, colour, opacity });
    }

    /// Holds every shape, with a little to spare.
    pub fn bounds(&self) -> Bounds {
        let mut bounds = Bounds::NONE;
        for Shape { form, pen, .. } in &self.0 {
            let width = if let Pen::Line(w) | Pen::Dashes(w) | Pen::Slab(w) | Pen::Hatch(w) = pen { *w } else { 0.0 };
            let mut hold = |centre: Point, reach: f32| {
                let reach = Point::new(1.0, 1.0) * (reach + width + 1.0);
                bounds = bounds.with(Bounds { least: centre - reach, most: centre + reach });
            };
            match form {
                Form::Arc(arc) => hold(arc.centre, arc.radius),
                Form::Band { arc, thickness, .. } => hold(arc.centre, arc.radius + thickness / 2.0),
                // Each half of a curve lies within its own ends and control point.
                Form::Curve(curve) => {
                    [curve.start, curve.start.mix(curve.control, 0.5), curve.end.mix(curve.control, 0.5), curve.end]
                        .into_iter()
                        .for_each(|point| hold(point, 0.0))
                }
                Form::Path(points) => points.iter().for_each(|point| hold(*point, width)),
                Form::Box { corner, size, .. } => {
                    [*corner, *corner + *size].into_iter().for_each(|point| hold(point, 0.0))
                }
                Form::Cross { centre, reach } => hold(*centre, *reach),
                Form::Pin { tip, size, .. } => hold(*tip, size * 1.1),
                Form::Text { centre, text, size, .. } => hold(*centre, text_width(text, *size).max(*size) * 0.7),
            }
        }
        bounds
    }

    pub fn circle(&mut self, centre: Point, radius: f32, pen: Pen, colour: Colour, opacity: f32) {
        self.add(Form::Arc(Arc::circle(centre, radius)), pen, colour, opacity);
    }

    /// With a corner at the top. Without corners, it is a circle.
    pub fn polygon(&mut self, centre: Point, radius: f32, corners: u8, pen: Pen, colour: Colour, opacity: f32) {
        if corners == 0 {
            return self.circle(centre, radius, pen, colour, opacity);
        }
        let corner = |index: u8| centre.toward(f32::from(index) / f32::from(corners), radius * 1.3);
        self.add(Form::Path((0..corners + 2).map(corner).collect()), pen, colour, opacity);
    }

    pub fn text(&mut self, centre: Point, text: impl Into<String>, size: f32, bold: bool, colour: Colour) {
        self.add(Form::Text { centre, text: text.into(), size, bold, turn: 0.0 }, Pen::Fill, colour, 1.0);
    }

    /// Text that lies along a circle, upright on both halves.
    pub fn text_along(&mut self, arc: Arc, text: String, size: f32, colour: Colour) {
        let middle = (arc.from + arc.to) / 2.0;
        let turn = if (0.25..0.75).contains(&middle.rem_euclid(1.0)) { middle + 0.5 } else { middle };
        let centre = arc.centre.toward(middle, arc.radius);
        self.add(Form::Text { centre, text, size, bold: true, turn }, Pen::Fill, colour, 1.0);
    }
}

/// A generous guess at how wide a label is in the page's font.
pub fn text_width(text: &str, size: f32) -> f32 {
    // A Chinese character is as wide as it is tall.
    text.chars().map(|c| if c < '\u{2e80}' { 0.6 } else { 1.0 }).sum::<f32>() * size
}
