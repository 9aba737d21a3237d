//! Paints pictures on canvases, in the theme's colours.

use std::f64::consts::{FRAC_PI_2, TAU};

use gloo::utils::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CanvasPattern, CanvasRenderingContext2d as Context, Element, HtmlCanvasElement, HtmlElement};

use crate::view::{Arc, Bounds, Colour, Form, Pen, Picture, Point, Shape};

/// A canvas grows by this many pixels at a time, and may shrink after so many paintings.
const GRID: f32 = 16.0;
const PATIENCE: u32 = 180;

/// The stylesheet's colours and font, as the canvas needs them.
#[derive(Default)]
pub struct Theme {
    colours: Vec<String>,
    hatches: Vec<Option<CanvasPattern>>,
    font: String,
}

impl Theme {
    pub fn read(root: &Element) -> Theme {
        let style = window().get_computed_style(root).ok().flatten();
        let value =
            |name: &str| style.as_ref().and_then(|style| style.get_property_value(name).ok()).unwrap_or_default();
        let colours: Vec<String> = Colour::NAMES.iter().map(|name| value(&format!("--{name}"))).collect();
        Theme { hatches: colours.iter().map(|colour| hatch(colour)).collect(), colours, font: value("font-family") }
    }
}

fn context_of(canvas: &HtmlCanvasElement) -> Option<Context> {
    Some(canvas.get_context("2d").ok()??.unchecked_into())
}

fn hatch(colour: &str) -> Option<CanvasPattern> {
    let tile: HtmlCanvasElement = document().create_element("canvas").ok()?.unchecked_into();
    tile.set_width(8);
    tile.set_height(8);
    let context = context_of(&tile)?;
    context.set_stroke_style_str(colour);
    context.set_line_width(2.6);
    for offset in [0.0, 8.0, 16.0] {
        context.move_to(offset + 4.0, -4.0);
        context.line_to(offset - 12.0, 12.0);
    }
    context.stroke();
    context.create_pattern_with_html_canvas_element(&tile, "repeat").ok()?
}

/// One of the stage's stacked canvases.
///
/// The browser copies a whole canvas whenever any of it changes, and that is most of what a frame costs. So a canvas
/// covers only the part of the stage that has lately been drawn on.
pub struct Layer {
    canvas: HtmlCanvasElement,
    context: Context,
    size: Point,
    /// Pixels of the canvas to one of the stage.
    density: f32,
    covered: Bounds,
    /// What has been drawn on since the canvas last had a chance to shrink, and in how many paintings.
    used: (Bounds, u32),
}

impl Layer {
    /// For a stage of this size, at the screen's density and the page's zoom.
    pub fn new(canvas: HtmlCanvasElement, size: Point) -> Option<Layer> {
        let stage = canvas.parent_element()?;
        let zoom = (stage.get_bounding_client_rect().width() / f64::from(stage.client_width()) * 20.0).round() / 20.0;
        Layer::with_density(canvas, size, (window().device_pixel_ratio() * zoom.max(1.0)) as f32)
    }

    fn with_density(canvas: HtmlCanvasElement, size: Point, density: f32) -> Option<Layer> {
        canvas.set_width(0);
        Some(Layer {
            context: context_of(&canvas)?,
            canvas,
            size,
            density,
            covered: Bounds::NONE,
            used: (Bounds::NONE, 0),
        })
    }

    /// Resizing a canvas also resets its context.
    fn cover(&mut self, bounds: Bounds) {
        let pixel = |place: f32, round: fn(f32) -> f32, most: f32| {
            (round(place * self.density / GRID) * GRID).clamp(0.0, (most * self.density).round())
        };
        let [(left, top), (right, bottom)] = [(bounds.least, f32::floor as fn(f32) -> f32), (bounds.most, f32::ceil)]
            .map(|(corner, round)| (pixel(corner.x, round, self.size.x), pixel(corner.y, round, self.size.y)));
        self.canvas.set_width((right - left) as u32);
        self.canvas.set_height((bottom - top) as u32);
        let [least, most] =
            [Point::new(left, top), Point::new(right, bottom)].map(|corner| corner * (1.0 / self.density));
        let style =
            format!("left:{}px;top:{}px;width:{}px;height:{}px", least.x, least.y, most.x - least.x, most.y - least.y);
        self.canvas.style().set_css_text(&style);
        let _ = self.context.set_transform(
            self.density.into(),
            0.0,
            0.0,
            self.density.into(),
            (-left).into(),
            (-top).into(),
        );
        self.context.set_text_align("center");
        self.context.set_text_baseline("middle");
        // What lies off the stage can never be covered, and must not be asked for again and again.
        self.covered = Bounds { least, most }.with(bounds);
    }

    pub fn paint(&mut self, picture: &Picture, theme: &Theme) {
        let bounds = picture.bounds();
        self.used = (self.used.0.with(bounds), self.used.1 + 1);
        if self.covered.with(bounds) != self.covered {
            self.cover(self.covered.with(bounds));
        } else if self.used.1 >= PATIENCE {
            let (used, _) = std::mem::replace(&mut self.used, (bounds, 0));
            if used != Bounds::NONE && used.area() < 0.6 * self.covered.area() {
                self.cover(used);
            }
        }
        self.context.clear_rect(-1.0, -1.0, f64::from(self.size.x) + 2.0, f64::from(self.size.y) + 2.0);
        let mut painter = Painter {
            context: &self.context,
            theme,
            colours: [None; 2],
            font: None,
            round: None,
            opacity: -1.0,
            width: -1.0,
        };
        for shape in &picture.0 {
            // The canvas refuses only a negative radius, which a shape has when it is too small to see.
            let _ = painter.shape(shape);
        }
    }
}

/// Offers a picture as a PNG file, at twice its size.
pub fn save(size: Point, picture: &Picture, theme: &Theme) -> Option<()> {
    let canvas: HtmlCanvasElement = document().create_element("canvas").ok()?.unchecked_into();
    Layer::with_density(canvas.clone(), size, 2.0)?.paint(picture, theme);
    let link: HtmlElement = document().create_element("a").ok()?.unchecked_into();
    link.set_attribute("download", "ringside.png").ok()?;
    link.set_attribute("href", &canvas.to_data_url().ok()?).ok()?;
    link.click();
    Some(())
}

/// Remembers what the context was last told, because each call to it is slow.
struct Painter<'a> {
    context: &'a Context,
    theme: &'a Theme,
    /// For lines, and for filling.
    colours: [Option<Colour>; 2],
    opacity: f32,
    width: f32,
    font: Option<(f32, bool)>,
    round: Option<bool>,
}

fn angle(turn: f32) -> f64 {
    f64::from(turn) * TAU - FRAC_PI_2
}

impl Painter<'_> {
    fn shape(&mut self, shape: &Shape) -> Result<(), JsValue> {
        let (context, filled) = (self.context, shape.pen == Pen::Fill);
        if self.colours[usize::from(filled)].replace(shape.colour) != Some(shape.colour) {
            let colour = self.theme.colours.get(shape.colour.index()).map_or("", String::as_str);
            if filled { context.set_fill_style_str(colour) } else { context.set_stroke_style_str(colour) }
        }
        if std::mem::replace(&mut self.opacity, shape.opacity) != shape.opacity {
            context.set_global_alpha(shape.opacity.clamp(0.0, 1.0).into());
        }
        context.begin_path();
        self.form(&shape.form)?;
        match shape.pen {
            Pen::Fill => context.fill(),
            Pen::Line(width) => self.stroke(width, true),
            Pen::Slab(width) => self.stroke(width, false),
            Pen::Dashes(width) => {
                context.set_line_dash(&js_sys::Array::of2(&(width * 2.0).into(), &(width * 3.0).into()))?;
                self.stroke(width, true);
                context.set_line_dash(&js_sys::Array::new())?;
            }
            Pen::Hatch(width) => {
                if let Some(Some(pattern)) = self.theme.hatches.get(shape.colour.index()) {
                    context.set_stroke_style_canvas_pattern(pattern);
                    self.colours[0] = None;
                }
                self.stroke(width, false);
            }
        }
        Ok(())
    }

    fn stroke(&mut self, width: f32, round: bool) {
        if self.round.replace(round) != self.round {
            self.context.set_line_cap(if round { "round" } else { "butt" });
        }
        if std::mem::replace(&mut self.width, width) != width {
            self.context.set_line_width(width.into());
        }
        self.context.stroke();
    }

    fn form(&mut self, form: &Form) -> Result<(), JsValue> {
        match *form {
            Form::Arc(arc) => self.arc(arc, false)?,
            Form::Band { arc, thickness, corner } => self.band(arc, thickness, corner)?,
            Form::Curve(curve) => {
                self.jump(curve.start);
                self.curve(curve.control, curve.end);
            }
            Form::Path(ref points) => points.iter().for_each(|point| self.line(*point)),
            Form::Box { corner, size, rounding } => {
                let [x, y, width, height] = [corner.x, corner.y, size.x, size.y].map(f64::from);
                self.context.round_rect_with_f64(x, y, width, height, rounding.into())?;
            }
            Form::Cross { centre, reach } => {
                for arm in [Point::new(reach, reach), Point::new(reach, -reach)] {
                    self.jump(centre - arm);
                    self.line(centre + arm);
                }
            }
            Form::Pin { tip, turn, size } => {
                let centre = tip.toward(turn, size * 0.7);
                self.jump(tip);
                self.arc(Arc { centre, radius: size * 0.36, from: turn - 0.335, to: turn + 0.335 }, false)?;
            }
            Form::Text { centre, ref text, size, bold, turn } => self.text(centre, text, (size, bold), turn)?,
        }
        Ok(())
    }

    fn text(&mut self, centre: Point, text: &str, font: (f32, bool), turn: f32) -> Result<(), JsValue> {
        if self.font.replace(font) != self.font {
            let weight = if font.1 { 650 } else { 500 };
            self.context.set_font(&format!("{weight} {:.1}px {}", font.0, self.theme.font));
        }
        if turn == 0.0 {
            return self.context.fill_text(text, centre.x.into(), f64::from(centre.y) + 0.5);
        }
        self.context.save();
        self.context.translate(centre.x.into(), centre.y.into())?;
        self.context.rotate(f64::from(turn) * TAU)?;
        self.context.fill_text(text, 0.0, 0.5)?;
        self.context.restore();
        Ok(())
    }

    /// Out along the far edge and back along the near one, turning a rounded corner at each of the four ends.
    fn band(&self, arc: Arc, thickness: f32, corner: f32) -> Result<(), JsValue> {
        for (side, from, to) in [(1.0, arc.from, arc.to), (-1.0, arc.to, arc.from)] {
            let radius = arc.radius + side * thickness / 2.0;
            let inset = side * corner / radius / TAU as f32;
            let at = |turn, radius| arc.centre.toward(turn, radius);
            self.line(at(from, radius - side * corner));
            self.curve(at(from, radius), at(from + inset, radius));
            self.arc(Arc { radius, from: from + inset, to: to - inset, ..arc }, side < 0.0)?;
            self.curve(at(to, radius), at(to, radius - side * corner));
        }
        Ok(())
    }

    fn arc(&self, arc: Arc, backward: bool) -> Result<(), JsValue> {
        let [x, y, radius] = [arc.centre.x, arc.centre.y, arc.radius].map(f64::from);
        self.context.arc_with_anticlockwise(x, y, radius, angle(arc.from), angle(arc.to), backward)
    }

    fn jump(&self, to: Point) {
        self.context.move_to(to.x.into(), to.y.into());
    }

    fn line(&self, to: Point) {
        self.context.line_to(to.x.into(), to.y.into());
    }

    fn curve(&self, control: Point, to: Point) {
        self.context.quadratic_curve_to(control.x.into(), control.y.into(), to.x.into(), to.y.into());
    }
}
