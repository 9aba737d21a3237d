//! Everything on the page but the canvas, as small values that can be compared with those last shown.

use std::rc::Rc;

use super::caption::Caption;
use super::chronicle::{Milestones, thousandths};
use super::course::Desk;
use super::dialog::Dialog;
use super::figure::NodeBar;
use super::inspector::Inspector;
use super::intent::{Control, Intent, Menu, MenuId, Tab};
use super::jobs::Busy;
use super::layout::Seat;
use super::letter::Letter;
use super::mishap::group;
use super::pace::{Mode, is_waiting};
use super::panels::Tabs;
use super::player::Player;
use super::shape::Point;
use super::status::State;
use super::transcript::Transcript;
use super::walkthrough::StepCard;
use super::why::Why;
use super::words::{self, clipped, clock};
use crate::model::{Error, NodeId, Result, Span, Time, sorted_set};
use crate::ring::Verdict;
use crate::sim::Hop;

/// The most racks, and the most messages, that are buttons on the stage.
const MAX_BUTTONS: usize = 24;

/// The parts that an element shows: its `view` attribute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Views {
    pub full: bool,
    ring: bool,
    pub(super) storage: bool,
    console: bool,
    pub(super) panels: Vec<Tab>,
    pub(super) lab: bool,
}

impl Views {
    pub(super) fn has_ring(&self) -> bool {
        self.full || self.ring
    }

    pub(super) fn all() -> Views {
        Views { full: true, ..Views::default() }
    }

    pub(super) fn is_only_lab(&self) -> bool {
        *self == Views { lab: true, ..Views::default() }
    }

    pub fn parse(names: &str) -> Result<Views> {
        let mut views = Views::default();
        for name in names.split([' ', ',']).filter(|name| !name.is_empty()) {
            match (name, Tab::ALL.iter().find(|(_, title)| title.eq_ignore_ascii_case(name))) {
                ("full", _) => views.full = true,
                ("ring", _) => views.ring = true,
                ("storage", _) => views.storage = true,
                ("console", _) => views.console = true,
                ("hashlab", _) => views.lab = true,
                (_, Some((tab, _))) => views.panels.push(*tab),
                _ => {
                    let known = Tab::ALL
                        .iter()
                        .fold("full, ring, storage, console, hashlab".to_string(), |all, (_, name)| all + ", " + name);
                    return Err(Error::usage(format!("There is no view '{name}'. The views are {known}.")));
                }
            }
        }
        views.full |= views == Views::default();
        Ok(views)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    pub desk: Desk,
    pub full: bool,
    pub toolbar: Option<Rc<Toolbar>>,
    pub node_bar: Option<Rc<NodeBar>>,
    pub step: Option<Rc<StepCard>>,
    pub stage: Option<(Rc<Seats>, Rc<Notes>)>,
    pub caption: Rc<Caption>,
    pub letter: Option<Rc<Letter>>,
    pub transport: Rc<Transport>,
    pub panels: Vec<Rc<Tabs>>,
    pub inspector: Option<Rc<Inspector>>,
    pub console: Option<Rc<Transcript>>,
    pub why: Option<Rc<Why>>,
    pub dialog: Option<Rc<Dialog>>,
    pub alert: Option<Caption>,
    pub busy: Option<Busy>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Toolbar {
    pub can_add: bool,
    /// The key, once there is a table for it to be a key of.
    pub key: Option<String>,
    pub consistency: Menu,
    pub menus: Vec<Menu>,
}

/// Each node's place on the stage, with its accessible name.
#[derive(Clone, Debug, PartialEq)]
pub struct Seats {
    pub seats: Vec<(Seat, String)>,
    /// The selected node, or those that the scissors would cut off.
    pub selected: Vec<NodeId>,
    pub cutting: bool,
    /// Each rack's label, its name there, and its name in a script.
    pub racks: Vec<(Point, String, String)>,
    /// The messages in flight, while they stand still.
    pub messages: Vec<(Point, Hop)>,
}

/// What is written in the corners of the stage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    pub nodes: Vec<NodeId>,
    pub seen_by: Option<NodeId>,
    pub key: String,
    pub token: String,
    pub replicas: Vec<NodeId>,
    pub remark: String,
    pub cutting: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transport {
    pub playing: bool,
    pub clock: String,
    /// The moment at the timeline's right end, and how far along it the present is, in thousandths.
    pub end: Time,
    pub played: u16,
    /// How far the run has been.
    pub reached: u16,
    pub marks: Rc<Milestones>,
    pub can_undo: bool,
    pub can_redo: bool,
    pub can_suppose: bool,
    pub speed: Menu,
}

impl Player {
    pub fn page(&mut self, views: &Views) -> Page {
        self.judge();
        let (panels, transport) = (self.panels(views), Rc::new(self.transport(views)));
        let prompt = self.session().shell().prompt(self.world());
        let cancellable = self.has_long_job() || is_waiting(self.session());
        if (&prompt, cancellable) != (&self.run.transcript.prompt, self.run.transcript.cancellable) {
            let transcript = Rc::make_mut(&mut self.run.transcript);
            (transcript.prompt, transcript.cancellable) = (prompt, cancellable);
        }
        let has_ring = views.has_ring();
        let has_figure = has_ring || views.storage || !views.panels.is_empty();
        Page {
            desk: Desk::default(),
            full: views.full,
            toolbar: has_figure.then(|| Rc::new(self.toolbar(views))),
            node_bar: self.node_bar(views).map(Rc::new),
            step: self.run.walkthrough.card().map(Rc::new),
            stage: has_ring.then(|| (Rc::new(self.seats()), Rc::new(self.notes()))),
            caption: Rc::new(self.caption(views)),
            letter: self.letter().map(Rc::new),
            transport,
            panels,
            inspector: (views.full || views.storage).then(|| self.inspector().map(Rc::new)).flatten(),
            console: (views.full || views.console).then(|| self.run.transcript.clone()),
            why: self.why.clone(),
            dialog: self.dialog().map(Rc::new),
            alert: self.alert.clone(),
            busy: self.busy(),
        }
    }

    fn caption(&self, views: &Views) -> Caption {
        if let Some(scissors) = &self.choices.scissors {
            return scissors.caption(self.world().machines().count());
        }
        match (&self.news, self.recent_request()) {
            (_, Some(trace)) if self.playing && self.pace.mode == Mode::Following => Caption::of_request(trace),
            (Some((news, _)), _) => match self.world().queued_joins().count() {
                0 => news.clone(),
                waiting => Caption {
                    text: t!("{text} ({waiting} more to join in turn.)", text = news.text, waiting),
                    ..news.clone()
                },
            },
            (None, Some(trace)) if !self.playing && trace.outcome().is_none() => Caption {
                offer: Some(Control::new(t!("Let it go on"), Intent::Play(true))),
                ..Caption::of_request(trace)
            },
            (None, Some(trace)) => Caption::of_request(trace),
            (None, None) => self.figure_caption(views).unwrap_or_else(|| {
                Caption::of_state(self.session(), views, self.focus.decorated(self.world()).is_ok())
            }),
        }
    }

    fn toolbar(&self, views: &Views) -> Toolbar {
        let menus = [
            (MenuId::Data, t!("Data")),
            (MenuId::Table, t!("Table")),
            (MenuId::Faults, t!("Faults")),
            (MenuId::Cluster, t!("Cluster")),
        ];
        Toolbar {
            can_add: views.has_ring(),
            key: self.focus.table.as_ref().map(|_| self.focus.key.clone()),
            consistency: self.menu(MenuId::Consistency, self.level().name()),
            menus: menus.into_iter().filter(|_| views.full).map(|(id, label)| self.menu(id, label)).collect(),
        }
    }

    fn seats(&self) -> Seats {
        let named = |seat: &Seat| {
            let machine = self.world().machine(seat.node)?;
            Some((
                *seat,
                format!("{}, {}, {}", seat.node, State::of(machine, self.world()).name(), machine.location.rack),
            ))
        };
        let (layout, scissors) = (&self.stage.layout, self.choices.scissors.as_ref());
        let racks =
            layout.sectors.iter().filter(|_| scissors.is_none() && layout.sectors.len() <= MAX_BUTTONS).filter_map(
                |sector| {
                    Some((layout.label_of(sector)?, sector.label.clone(), group(self.world(), &sector.location, true)))
                },
            );
        let messages = self.stage.targets.iter().filter(|_| !self.playing && scissors.is_none());
        Seats {
            seats: layout.seats.iter().filter_map(named).collect(),
            selected: scissors.map_or_else(|| Vec::from_iter(self.focus.node), |scissors| scissors.side.clone()),
            cutting: scissors.is_some(),
            racks: racks.collect(),
            messages: messages.take(MAX_BUTTONS).copied().collect(),
        }
    }

    fn notes(&self) -> Notes {
        let (world, focus) = (self.world(), &self.focus);
        let mut notes = Notes {
            nodes: world.nodes().map(|node| node.id()).collect(),
            seen_by: focus.seen_by,
            cutting: self.choices.scissors.is_some(),
            ..Notes::default()
        };
        match focus.decorated(world) {
            Ok(key) => {
                let steps = focus.ring(world).walk(focus.replication(world), key.token);
                let with = |verdict| steps.iter().filter(move |step| step.verdict == verdict).map(|step| step.node);
                notes.replicas = with(Verdict::Replica).collect();
                let skipped = sorted_set(with(Verdict::SameRack).collect());
                if !skipped.is_empty() {
                    notes.remark = t!("× {nodes}: same rack", nodes = words::nodes(&skipped));
                }
                notes.key = t!("Key “{text}”", text = clipped(&focus.key, 14));
                notes.token = t!("token {token}", token = words::token(key.token));
            }
            Err(_) if focus.table.is_none() || focus.key.is_empty() => {}
            Err(_) => notes.remark = t!("Not a key of this table").into(),
        }
        notes
    }

    fn transport(&mut self, views: &Views) -> Transport {
        // The timeline grows by doubling, so that its marks stay put in between.
        let frontier = self.session().frontier();
        let end = std::iter::successors(Some(Time(0) + Span::seconds(60)), |end| Some(Time(end.0 * 2)))
            .find(|end| *end >= frontier);
        let end = end.unwrap_or(frontier);
        Transport {
            playing: self.playing,
            clock: clock(self.world().now().elapsed),
            end,
            played: thousandths(self.world().time(), end),
            reached: thousandths(frontier, end),
            marks: self.run.chronicle.milestones(end),
            can_undo: self.pasts.can_undo(),
            can_redo: self.pasts.can_redo(),
            can_suppose: views.full,
            speed: self.menu(MenuId::Speed, &self.pace.label()),
        }
    }
}
