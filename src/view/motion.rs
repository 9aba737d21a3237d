//! What moves between the nodes: messages in flight, and the fading marks of what was too quick to see.

use std::rc::Rc;

use super::bands::arc_of;
use super::choices::Choices;
use super::layout::Layout;
use super::pace::Pace;
use super::shape::{Colour, Curve, Form, Pen, Picture, Point};
use super::trace::Trace;
use crate::model::{Mutation, NodeId, Ticket, TokenRange};
use crate::node::{Activity, NodeEvent, Verb};
use crate::sim::{Event, Fact, Hop, Party, World};
use crate::storage::StorageEvent;

/// More streaks a second than this would be a blur, so the rest go unmarked. A few may come at once.
const STREAK_RATE: f32 = 30.0;
const STREAK_BURST: f32 = 8.0;
const MAX_FLIGHTS: usize = 150;
const MAX_COMPARED: usize = 15;
const MAX_MARKS: usize = 400;

#[derive(Clone, Debug)]
pub enum Mark {
    /// A message that has come and gone.
    Streak(Hop),
    Lost(Hop),
    Wrote(NodeId, Rc<Mutation>),
    Storage(NodeId, StorageEvent),
    /// Two nodes' Merkle trees were compared, and whether they differed.
    Compared([NodeId; 2], bool),
    /// A range that has just changed hands, and the node that gained it.
    Gained(TokenRange, NodeId),
}

impl Mark {
    /// In seconds on screen.
    fn life(&self) -> f32 {
        match self {
            Mark::Streak(_) | Mark::Lost(_) | Mark::Wrote(..) => 0.9,
            Mark::Storage(..) | Mark::Gained(..) | Mark::Compared(..) => 1.8,
        }
    }
}

/// The marks that are still fading, each with its age.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub fading: Vec<(f32, Mark)>,
    /// How much of the burst is used up, by gossip and by all else.
    streaks: [f32; 2],
}

fn is_gossip(hop: &Hop) -> bool {
    hop.verb.is_some_and(Verb::is_gossip)
}

/// Paxos travels as diamonds and repair as triangles. All else is round.
fn corners(hop: &Hop) -> u8 {
    match hop.verb.map_or("", Verb::name) {
        name if name.starts_with("PAXOS") => 4,
        name if name.starts_with("VALIDATION") || name.starts_with("SYNC") => 3,
        _ => 0,
    }
}

fn colour(party: Party) -> Colour {
    if let Party::Node(node) = party { Colour::of(node) } else { Colour::Ink }
}

impl Marks {
    pub fn add(&mut self, mark: Mark) {
        if let Mark::Streak(hop) | Mark::Lost(hop) = &mark {
            let streaks = &mut self.streaks[usize::from(!is_gossip(hop))];
            if *streaks >= STREAK_BURST || hop.from == hop.to {
                return;
            }
            *streaks += 1.0;
        }
        self.fading.push((0.0, mark));
    }

    pub fn observe(&mut self, fact: &Fact, pace: &Pace, selected: Option<NodeId>) {
        let is_watched = |node: &NodeId| selected == Some(*node) && self.fading.len() < MAX_MARKS;
        match &fact.event {
            // One streak stands for a whole exchange, so a reply is never seen to overtake its request.
            Event::Sent(hop) if !hop.is_reply() && pace.is_instant(hop.arrives - hop.departs) => {
                self.add(Mark::Streak(*hop))
            }
            Event::Lost(hop) => self.add(Mark::Lost(*hop)),
            Event::Node(node, NodeEvent::Applied(mutation)) if is_watched(node) => {
                self.add(Mark::Wrote(*node, mutation.clone()))
            }
            Event::Node(_, NodeEvent::TreesCompared { pair, differing, .. }) => {
                self.compared(*pair, !differing.is_empty())
            }
            Event::Node(node, NodeEvent::Storage(event)) if self.fading.len() < MAX_MARKS => {
                self.add(Mark::Storage(*node, event.clone()))
            }
            _ => {}
        }
    }

    /// A pair has one mark, which shows a difference if any of its trees had one.
    fn compared(&mut self, pair: [NodeId; 2], mut differ: bool) {
        let mut pairs = 0;
        self.fading.retain(|(_, mark)| {
            let Mark::Compared(other, differed) = mark else { return true };
            (differ, pairs) = (differ || (*other == pair && *differed), pairs + usize::from(*other != pair));
            *other != pair
        });
        if pairs < MAX_COMPARED {
            self.add(Mark::Compared(pair, differ));
        }
    }

    pub fn age(&mut self, seconds: f32) {
        self.streaks = self.streaks.map(|used| (used - seconds * STREAK_RATE).max(0.0));
        self.fading.retain_mut(|(age, mark)| {
            *age += seconds;
            *age < mark.life()
        });
    }

    /// What storage has just done on a node.
    pub fn storage(&self, on: NodeId) -> impl Iterator<Item = &StorageEvent> {
        self.fading.iter().filter_map(move |(_, mark)| match mark {
            Mark::Storage(node, event) if *node == on => Some(event),
            _ => None,
        })
    }
}

/// One frame of the layer between the ring and the nodes.
pub struct Motion<'a> {
    pub layout: &'a Layout,
    pub world: &'a World,
    pub picture: Picture,
    /// Where each message was drawn.
    pub targets: Vec<(Point, Hop)>,
}

impl Motion<'_> {
    /// Marks are drawn smaller among small nodes.
    fn unit(&self) -> f32 {
        (self.layout.seats.first().map_or(0.0, |seat| seat.radius) / 50.0).clamp(0.6, 1.2)
    }

    pub fn marks(&mut self, marks: &Marks, strength: f32) {
        for (age, mark) in &marks.fading {
            let (share, unit) = (age / mark.life(), self.unit());
            match mark {
                Mark::Streak(hop) => self.streak(hop, share, strength),
                // It shows as the streak gets there.
                Mark::Lost(hop) if share > 0.4 => self.cross(hop, 3.2 * unit, (1.0 - share) * 2.0 * strength),
                Mark::Storage(node, StorageEvent::Flushed { .. }) if share < 0.5 => {
                    if let Some(seat) = self.layout.seat_of(*node) {
                        let radius = seat.radius * (1.0 + share * 0.5);
                        self.picture.circle(
                            seat.centre,
                            radius,
                            Pen::Line(4.0 * unit),
                            Colour::of(*node),
                            0.8 - share * 1.6,
                        );
                    }
                }
                Mark::Compared(pair, differ) => self.comparison(*pair, *differ, (3.0 - share * 3.0).min(1.0)),
                Mark::Gained(range, node) => {
                    let arc = arc_of(self.layout, self.world.ring().partitioner(), *range, self.layout.radius + 5.0);
                    self.picture.add(Form::Arc(arc), Pen::Slab(4.0), Colour::of(*node), 2.0 - share * 2.0);
                }
                _ => {}
            }
        }
    }

    /// A comet along the message's way. What a coordinator passes on sets out after the client's has arrived.
    fn streak(&mut self, hop: &Hop, share: f32, strength: f32) {
        let (head, colour, width) = match hop.verb {
            None => (share * 3.0, Colour::Ink, 1.6),
            Some(verb) if verb.is_gossip() => (share * 1.5, Colour::Muted, 1.5),
            Some(_) => (share * 2.2 - 0.7, colour(hop.to), 2.0),
        };
        let (tail, width) = (head - 0.5, width * self.unit());
        let Some(route) = self.layout.route(hop.from, hop.to).filter(|_| head > 0.0 && tail < 1.0) else { return };
        // A line of one pixel is several times cheaper to paint than a wider one.
        for (from, to, opacity) in [(tail, tail + 0.25, 0.22), (tail + 0.25, head, 0.6)] {
            if from < 1.0 && to > 0.0 {
                let part = route.part(from.max(0.0), to.min(1.0));
                self.picture.add(Form::Curve(part), Pen::Slab(1.0), colour, opacity * strength);
            }
        }
        if head < 1.0 {
            let radius = width * if corners(hop) == 0 { 1.6 } else { 2.2 };
            self.picture.polygon(route.at(head), radius, corners(hop), Pen::Fill, colour, 0.9 * strength);
            self.targets.push((route.at(head), *hop));
        }
    }

    fn comparison(&mut self, [one, other]: [NodeId; 2], differ: bool, opacity: f32) {
        let Some(route) = self.layout.route(Party::Node(one), Party::Node(other)) else { return };
        let (centre, unit) = (route.at(0.72), self.unit().max(0.8));
        let (colour, sign) = if differ { (Colour::Danger, "≠") } else { (Colour::Muted, "=") };
        self.picture.add(Form::Curve(route), Pen::Dashes(1.2), colour, 0.7 * opacity);
        self.picture.polygon(centre, 11.0 * unit, 3, Pen::Fill, Colour::Surface, opacity);
        self.picture.polygon(centre, 11.0 * unit, 3, Pen::Line(1.5), colour, opacity);
        let sign = Form::Text { centre, text: sign.into(), size: 12.0 * unit, bold: true, turn: 0.0 };
        self.picture.add(sign, Pen::Fill, colour, opacity);
    }

    /// A ring round the message that is open, and the line that the scissors are drawing.
    pub fn tools(&mut self, choices: &Choices) {
        for &(centre, _) in self.targets.iter().filter(|(_, hop)| Some(*hop) == choices.message) {
            self.picture.circle(centre, 14.0, Pen::Line(2.0), Colour::Ink, 1.0);
        }
        if let Some(scissors) = choices.scissors.as_ref().filter(|scissors| scissors.stroke.len() > 1) {
            self.picture.add(Form::Path(scissors.stroke.clone()), Pen::Dashes(2.5), Colour::Danger, 1.0);
        }
    }

    fn cross(&mut self, hop: &Hop, reach: f32, opacity: f32) {
        if let Some(route) = self.layout.route(hop.from, hop.to) {
            let short = (reach * 3.5 / (route.end - route.start).length()).min(0.5);
            let cross = Form::Cross { centre: route.at(1.0 - short), reach };
            self.picture.add(cross, Pen::Line(reach * 0.45), Colour::Danger, opacity);
        }
    }

    /// Solid for a request, hollow for a reply.
    fn packet(&mut self, hop: &Hop, centre: Point, radius: f32, colour: Colour) {
        let inside = if hop.is_reply() { Colour::Surface } else { colour };
        self.picture.polygon(centre, radius, corners(hop), Pen::Fill, inside, 1.0);
        self.picture.polygon(centre, radius, corners(hop), Pen::Line(radius * 0.36), colour, 1.0);
        if self.world.network().is_dropped(hop) {
            self.picture.add(Form::Cross { centre, reach: radius * 1.5 }, Pen::Line(2.5), Colour::Danger, 1.0);
        }
        self.targets.push((centre, *hop));
    }

    /// Every message that is on its way now and slow enough to be seen, but for the followed request's.
    pub fn flights(&mut self, pace: Option<&Pace>, followed: Option<Ticket>) {
        let now = self.world.time();
        let visible = self.world.in_flight().filter(|(hop, cause)| {
            hop.departs <= now
                && Some(*cause) != followed
                && pace.is_none_or(|pace| !pace.is_instant(hop.arrives - hop.departs))
        });
        for (hop, _) in visible.take(MAX_FLIGHTS) {
            if let Some(route) = self.layout.route(hop.from, hop.to) {
                let colour = if is_gossip(&hop) { Colour::Muted } else { colour(hop.owner()) };
                self.picture.add(Form::Curve(route), Pen::Line(1.0), colour, 0.22);
                self.packet(&hop, route.at(hop.progress(now)), 3.4 * self.unit(), colour);
            }
        }
    }

    /// The followed request: the way that each message has come so far.
    pub fn request(&mut self, trace: &Trace, opacity: f32) {
        let (now, unit) = (self.world.time(), self.unit());
        let hops: Vec<(&Hop, bool, Curve)> =
            trace.hops().filter_map(|(hop, lost)| Some((hop, lost, self.layout.route(hop.from, hop.to)?))).collect();
        for (index, &(hop, lost, route)) in hops.iter().enumerate() {
            let is_repeated = hops[index + 1..].iter().any(|(later, ..)| (later.from, later.to) == (hop.from, hop.to));
            if hop.departs <= now && !is_repeated {
                let pen = if hop.is_reply() { Pen::Dashes(1.6 * unit) } else { Pen::Line(2.0 * unit) };
                let strength = if lost { 0.4 } else { 0.85 };
                self.picture.add(
                    Form::Curve(route.part(0.0, hop.progress(now))),
                    pen,
                    colour(hop.owner()),
                    strength * opacity,
                );
            }
        }
        for (hop, lost, route) in hops {
            if lost {
                self.cross(hop, 6.0 * unit, opacity);
            } else if (hop.departs..hop.arrives).contains(&now) {
                let (centre, colour) = (route.at(hop.progress(now)), colour(hop.owner()));
                self.picture.circle(centre, 13.0 * unit, Pen::Fill, colour, 0.18);
                self.packet(hop, centre, 6.0 * unit, colour);
            }
        }
    }

    /// A ribbon of moving blocks for each stream under way. `phase` moves them along.
    pub fn streams(&mut self, phase: f32) {
        for node in self.world.nodes() {
            for (activity, _) in node.activities() {
                let Activity::Receiving { from, .. } = activity else { continue };
                let Some(route) = self.layout.route(Party::Node(from), Party::Node(node.id())) else { continue };
                let (colour, side) = (Colour::of(from), 7.0 * self.unit());
                self.picture.add(Form::Curve(route), Pen::Slab(side * 2.0), colour, 0.16);
                let blocks = ((route.end - route.start).length() / (side * 2.4)).clamp(2.0, 24.0) as u32;
                for block in 0..blocks {
                    let size = Point::new(side, side);
                    let corner = route.at((block as f32 + phase) / blocks as f32) - size * 0.5;
                    self.picture.add(Form::Box { corner, size, rounding: 2.0 }, Pen::Fill, colour, 1.0);
                }
            }
        }
    }
}
