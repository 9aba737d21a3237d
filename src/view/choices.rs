//! What the visitor has chosen within the panels, the forms and the stage's tools. None of it is part of the run.

use std::rc::Rc;

use super::builder;
use super::caption::Caption;
use super::dialog::DialogId;
use super::intent::{Intent, Tab};
use super::mishap;
use super::player::Player;
use super::scissors::Scissors;
use super::shape::Point;
use super::sheet::{Entries, FieldId, Sheet};
use super::statements::Filter;
use crate::model::{Consistency, NodeId, Time};
use crate::sim::Hop;

#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// Opens a message, or closes the one that is open.
    Message(Option<Hop>),
    /// Opens the next message in flight.
    Catch,
    /// The pointer has gone down on the stage.
    Press(Point),
    /// It has moved with the scissors, or lifted.
    Stroke(Option<Point>),
    /// Takes up the scissors, or puts them down.
    Scissors(bool),
    /// Cuts off the nodes that were chosen with them.
    Snip,
    /// Closes a message, or puts the scissors down.
    Escape,
    /// The level of the write (0) or the read (1) that the Levels panel weighs.
    Level(usize, Consistency),
    Filter(Filter),
    Comparison(Time, [NodeId; 2]),
    /// Gives the panel more room, or takes it back.
    Enlarge(bool),
    /// Goes to the timeline's next mark, or the one before.
    Jump(bool),
    Enter(FieldId, String),
    /// Opens the fault dialog on a rack.
    Rack(String),
    /// Runs the open form's script.
    Submit,
}

impl From<Choice> for Intent {
    fn from(choice: Choice) -> Intent {
        Intent::Choose(choice)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub message: Option<Hop>,
    pub scissors: Option<Scissors>,
    /// `None` follows the client.
    pub levels: [Option<Consistency>; 2],
    pub filter: Filter,
    pub comparison: Option<(Time, [NodeId; 2])>,
    pub enlarged: bool,
    pub entries: Entries,
    pub sheet: Option<Rc<Sheet>>,
    /// The element has yet to save the stage as a picture.
    pub wants_picture: bool,
}

impl Player {
    pub(super) fn choose(&mut self, choice: Choice) {
        match choice {
            Choice::Message(hop) => self.open_message(hop),
            Choice::Catch => self.catch(),
            Choice::Press(point) if self.choices.scissors.is_some() => self.stroke(Some(point)),
            Choice::Press(point) => self.press(point),
            Choice::Stroke(point) => self.stroke(point),
            Choice::Scissors(held) => {
                (self.choices.scissors, self.choices.message) = (held.then(Scissors::default), None)
            }
            Choice::Snip => self.snip(),
            Choice::Escape => (self.choices.scissors, self.choices.message) = (None, None),
            Choice::Level(side, level) => self.choices.levels[side] = Some(level),
            Choice::Filter(filter) => self.choices.filter = filter,
            Choice::Comparison(time, pair) => self.choices.comparison = Some((time, pair)),
            Choice::Enlarge(enlarged) => self.choices.enlarged = enlarged,
            Choice::Jump(forward) => {
                let now = self.world().time();
                let end = if forward { self.session().frontier() } else { Time(0) };
                self.apply(Intent::Seek(self.run.chronicle.mark_beside(now, forward).unwrap_or(end)));
            }
            Choice::Enter(field, value) => {
                self.choices.entries.set(field, &value);
                self.fill_sheet();
            }
            Choice::Rack(name) => {
                self.choices.entries.set(FieldId::Target, &name);
                self.show_dialog(Some(DialogId::Fault));
            }
            Choice::Submit => self.submit_sheet(),
        }
    }

    pub(super) fn fill_sheet(&mut self) {
        self.choices.sheet = match self.open_dialog {
            Some(DialogId::Builder) => Some(Rc::new(builder::sheet(&self.choices.entries))),
            Some(DialogId::Fault) => Some(Rc::new(mishap::sheet(&self.choices.entries, self.world(), self.focus.node))),
            _ => None,
        };
    }

    fn submit_sheet(&mut self) {
        let Some(Ok(script)) = self.choices.sheet.as_ref().map(|sheet| sheet.script.clone()) else { return };
        let is_builder = self.open_dialog == Some(DialogId::Builder);
        self.show_dialog(None);
        self.apply(if is_builder { Intent::Reset(Some(script)) } else { Intent::Run(script) });
    }

    /// `nodetool` output that was pasted into the console. What cannot be used is taken to the builder, to be mended.
    pub(super) fn build_pasted(&mut self, text: &str) {
        self.choices.entries.set(FieldId::Pasted, text);
        match builder::pasted(text, 3) {
            Ok((script, remark)) => {
                self.reset(Some(script));
                self.after_setup =
                    Some(Caption::offering(remark, t!("See who owns what"), Intent::Tab(Tab::Ownership)));
            }
            Err(_) => self.show_dialog(Some(DialogId::Builder)),
        }
    }
}
