//! The stage's three layers, and when each needs painting: the ring seldom, the nodes often, the motion every frame.

use std::rc::Rc;

use super::bands::Bands;
use super::choices::Choices;
use super::focus::Focus;
use super::layout::Layout;
use super::motion::{Mark, Marks, Motion};
use super::ownership::Shares;
use super::pace::Pace;
use super::shape::{Colour, Form, Pen, Picture, Point};
use super::status::{self, Passing};
use super::trace::Trace;
use super::words::duration;
use crate::model::{Location, NodeId, Replication, Span, Token};
use crate::ring::Ring;
use crate::sim::{Hop, World};
use crate::storage::StorageEvent;

/// Seconds for which nodes glide to their new seats.
const GLIDE: f32 = 0.6;
/// The side of a saved picture, whatever the size of the screen.
const PORTRAIT: f32 = 900.0;

/// From the bottom up: the ring, what moves, and the nodes. `None` is a layer that has not changed.
pub type Repaint = [Option<Picture>; 3];

/// All that the ring's picture depends on, but for the layout.
#[derive(Clone, Debug)]
struct Subject {
    ring: Rc<Ring>,
    replication: Replication,
    /// The node under the pointer, and the selected one.
    highlight: [Option<NodeId>; 2],
    key: Option<Token>,
}

/// One moment, as the stage is to show it.
pub struct Scene<'a> {
    pub world: &'a World,
    pub focus: &'a Focus,
    pub client_skew: Span,
    /// With its opacity, which falls once it is over.
    pub request: Option<(&'a Trace, f32)>,
    /// `None` while paused.
    pub pace: Option<&'a Pace>,
    pub choices: &'a Choices,
}

#[derive(Clone, Debug, Default)]
pub struct Stage {
    pub marks: Marks,
    /// Leaves out the movement that is only decoration.
    pub calm: bool,
    pub layout: Layout,
    size: Point,
    seated: (Vec<(NodeId, Location)>, u16),
    /// The layout that the nodes are leaving, and for how long they have been.
    glide: Option<(Layout, f32)>,
    subject: Option<Subject>,
    pub shares: Shares,
    /// Where each message was last drawn.
    pub targets: Vec<(Point, Hop)>,
    /// What the two upper layers last showed.
    shown: [Option<Picture>; 2],
    phase: f32,
}

impl Stage {
    /// Starts afresh on blank canvases of this size.
    pub fn resize(&mut self, size: Point) {
        *self = Stage { marks: std::mem::take(&mut self.marks), calm: self.calm, size, ..Stage::default() };
    }

    /// A stage of the same size, for another cluster.
    pub fn cleared(&self) -> Stage {
        Stage { calm: self.calm, size: self.size, ..Stage::default() }
    }

    pub fn age(&mut self, seconds: f32) {
        self.marks.age(seconds);
        self.phase = if self.calm { 0.5 } else { (self.phase + seconds * 5.0).fract() };
        if let Some((_, age)) = &mut self.glide {
            *age += seconds;
        }
    }

    pub fn is_moving(&self) -> bool {
        self.glide.is_some() || !self.marks.fading.is_empty()
    }

    /// The motion is drawn in every frame; the rest only when asked to be `thorough`, or while nodes glide.
    pub fn draw(&mut self, scene: &Scene, thorough: bool) -> Repaint {
        if self.size.x < 1.0 {
            return Repaint::default();
        }
        let ring = if thorough || self.subject.is_none() { self.ring(scene) } else { None };
        let gliding = self.glide.as_ref().map(|(earlier, age)| {
            let share = (age / GLIDE).min(1.0);
            self.layout.gliding_from(earlier, share * share * (3.0 - 2.0 * share))
        });
        self.glide.take_if(|(_, age)| *age >= GLIDE);
        let layout = gliding.as_ref().unwrap_or(&self.layout);
        let nodes = (thorough || gliding.is_some() || ring.is_some()).then(|| self.nodes(scene, layout));
        let Motion { picture, targets, .. } = self.motion(scene, layout);
        let motion = Some(picture);
        self.targets = targets;
        let [motion, nodes] = [(0, motion), (1, nodes)].map(|(layer, picture)| {
            let changed = picture.filter(|picture| self.shown[layer].as_ref() != Some(picture))?;
            Some(self.shown[layer].insert(changed).clone())
        });
        [ring, motion, nodes]
    }

    /// All three layers on the theme's background, in a square.
    pub fn portrait(&self, scene: &Scene) -> (Point, Picture) {
        let size = Point::new(PORTRAIT, PORTRAIT);
        let mut stage = Stage { marks: self.marks.clone(), calm: self.calm, size, ..Stage::default() };
        let mut picture = Picture::default();
        picture.add(Form::Box { corner: Point::default(), size, rounding: 0.0 }, Pen::Fill, Colour::Surface, 1.0);
        picture.0.extend(stage.draw(scene, true).into_iter().flatten().flat_map(|layer| layer.0));
        (size, picture)
    }

    /// Seats the nodes again if they have changed, and tells whether they had.
    fn seat(&mut self, world: &World, bands: u16) -> bool {
        let nodes = world.machines().map(|machine| (machine.id, machine.location.clone())).collect();
        let seated = (nodes, bands);
        let changed = seated != self.seated || self.subject.is_none();
        if changed {
            let earlier = std::mem::replace(&mut self.layout, Layout::new(self.size, &seated.0, bands.into()));
            self.glide = (self.subject.is_some() && !self.calm).then_some((earlier, 0.0));
            self.seated = seated;
        }
        changed
    }

    fn ring(&mut self, Scene { world, focus, .. }: &Scene) -> Option<Picture> {
        let (ring, replication) = (focus.ring(world), focus.replication(world));
        let (highlight, key) = ([focus.hover, focus.node], focus.decorated(world).ok().map(|key| key.token));
        let reseated = self.seat(world, replication.factor());
        let old =
            self.subject.replace(Subject { ring: ring.clone(), replication: replication.clone(), highlight, key });
        let same_ring = old.as_ref().is_some_and(|old| Rc::ptr_eq(&old.ring, ring) && old.replication == *replication);
        if !same_ring {
            self.shares.update(ring, replication);
            for movement in old.iter().flat_map(|old| old.ring.movements(replication)) {
                let gainer = movement.after.iter().find(|node| !movement.before.contains(node));
                if let Some(&gainer) =
                    gainer.filter(|node| ring.replicas(replication, movement.range.end).contains(node))
                {
                    self.marks.add(Mark::Gained(movement.range, gainer));
                }
            }
        }
        let same = same_ring && !reseated && old.is_some_and(|old| (old.highlight, old.key) == (highlight, key));
        (!same)
            .then(|| Bands { ring, replication, highlight: focus.hover, selected: focus.node, key }.draw(&self.layout))
    }

    fn nodes(&self, scene: &Scene, layout: &Layout) -> Picture {
        let mut picture = Picture::default();
        let tally = scene.request.and_then(|(trace, _)| trace.coordinator().zip(trace.tally()));
        let paxos = scene.request.and_then(|(trace, _)| trace.coordinator().zip(trace.paxos_step()));
        for seat in layout.seats.iter().filter(|seat| seat.radius > 1.0) {
            let Some(machine) = scene.world.machine(seat.node) else { continue };
            let passing = Passing {
                flushed: self.marks.storage(seat.node).any(|event| matches!(event, StorageEvent::Flushed { .. })),
                compacted: self.marks.storage(seat.node).any(|event| matches!(event, StorageEvent::Compacted { .. })),
                tally: tally.filter(|(coordinator, _)| *coordinator == seat.node).map(|(_, tally)| tally),
                paxos: paxos.filter(|(coordinator, _)| *coordinator == seat.node).map(|(_, step)| step),
                owns: self.shares.of(seat.node),
                chosen: scene.choices.scissors.as_ref().is_some_and(|scissors| scissors.side.contains(&seat.node)),
            };
            status::disc(machine, scene.world, scene.focus, &passing).draw(&mut picture, seat);
        }
        picture.circle(layout.centre, layout.client_radius, Pen::Fill, Colour::Raised, 1.0);
        picture.circle(layout.centre, layout.client_radius, Pen::Line(1.0), Colour::Muted, 0.6);
        let (size, skew) = ((layout.client_radius * 0.4).max(10.0), scene.client_skew);
        let lift = Point::new(0.0, if skew == Span::ZERO { 0.0 } else { size * 0.5 });
        picture.text(layout.centre - lift, t!("client"), size, true, Colour::Ink);
        if skew != Span::ZERO {
            let text = format!("{}{}", if skew.0 < 0 { "−" } else { "+" }, duration(Span(skew.0.abs())));
            picture.text(layout.centre + lift * 1.2, text, size * 0.75, true, Colour::Danger);
        }
        picture
    }

    fn motion<'a>(&self, scene: &Scene<'a>, layout: &'a Layout) -> Motion<'a> {
        let mut motion = Motion { layout, world: scene.world, picture: Picture::default(), targets: Vec::new() };
        motion.streams(self.phase);
        if !self.calm {
            // The background steps back while a request is followed.
            motion.marks(&self.marks, 1.0 - 0.7 * scene.request.map_or(0.0, |(_, opacity)| opacity));
        }
        motion.flights(scene.pace, scene.request.map(|(trace, _)| trace.ticket));
        if let Some((trace, opacity)) = scene.request {
            motion.request(trace, opacity);
        }
        motion.tools(scene.choices);
        motion
    }
}
