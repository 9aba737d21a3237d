//! What the course shows: the lesson's card and the catalogue.

use std::rc::Rc;

use super::library::Entry;
use super::pointer::Spot;
use super::progress::Bookmark;
use super::reading::{Phase, statements};
use super::{Course, Learn, Place};
use crate::session::lesson::{Lesson, Mistake};
use crate::view::dialog::{Dialog, DialogId};
use crate::view::intent::{Control, Intent};
use crate::view::lab::Lab;
use crate::view::language::{self, Language};
use crate::view::page::{Page, Views};
use crate::view::player::Player;
use crate::view::transcript::Exchange;

/// The course's part of the page.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Desk {
    pub language: Language,
    pub card: Option<Rc<Card>>,
    pub lab: Option<Rc<Lab>>,
    /// The lab has the page to itself.
    pub lab_alone: bool,
    /// For the top bar.
    pub buttons: Vec<Control>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    pub lesson: Rc<Lesson>,
    pub step: usize,
    pub phase: Phase,
    pub spot: Spot,
    /// Those of the prose before the script and after, by name.
    pub figures: [Vec<(String, String)>; 2],
    pub said: Vec<Rc<Exchange>>,
    /// The statements still to come.
    pub unsaid: Vec<Rc<str>>,
    pub choices: Choices,
    pub mistake: Option<Mistake>,
    /// The button that leads on.
    pub onward: Option<Control>,
    /// An embedded lesson has no top bar to switch the language in, and nothing to be closed for.
    pub embedded: bool,
}

/// What the reader has done with a step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    pub answer: Option<usize>,
    /// 1 once the hint is shown, and 2 once the solution is.
    pub help: u8,
    /// Why the goal was not met, when the reader last asked.
    pub refusal: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Catalogue {
    pub entries: Vec<(Entry, Option<Bookmark>)>,
    pub remark: String,
}

impl Control {
    fn learn(label: &str, learn: Learn) -> Control {
        Control::new(label, Intent::Learn(learn))
    }
}

impl Course {
    pub fn page(&mut self, player: &mut Player, views: &Views) -> Page {
        let card = self.card(player).map(Rc::new);
        let lab = self.reading.as_ref().map_or(&self.lab, |reading| &reading.pointer.lab).clone().map(Rc::new);
        let mut page =
            player.page(&if card.is_some() || self.place != Place::Home { Views::all() } else { views.clone() });
        let lab_alone =
            card.is_none() && (self.place == Place::Lab || (views.is_only_lab() && self.place == Place::Home));
        let is_challenge = card.as_ref().is_some_and(|card| card.lesson.steps[card.step].goal.is_some());
        if lab_alone || (card.is_some() && !is_challenge) {
            page.toolbar = None;
        }
        if card.is_some() {
            Rc::make_mut(&mut page.transport).can_suppose = false;
        }
        if card.is_some() && player.news.is_none() && player.recent_request().is_none() {
            // The sandbox's suggestions would lead away from the lesson, or solve its challenge.
            page.caption = Rc::default();
        }
        if player.open_dialog == Some(DialogId::Learn) {
            page.dialog = Some(Rc::new(Dialog::Learn(self.catalogue(player))));
        }
        let mut buttons = Vec::new();
        match &self.place {
            Place::Sandbox(address, _) => {
                buttons.push(Control::learn(t!("Back to the lesson"), Learn::Visit(address.clone())))
            }
            Place::Lab if self.is_app() => buttons.push(Control::learn(t!("Sandbox"), Learn::Visit(String::new()))),
            Place::Lab => buttons.push(Control::learn(t!("Back to the lesson"), Learn::Visit(self.first.clone()))),
            _ => {}
        }
        if self.is_app() {
            buttons.push(Control::new(t!("Learn"), Intent::Dialog(Some(DialogId::Learn))));
        }
        page.desk = Desk { language: language::current(), card, lab, lab_alone, buttons };
        page
    }

    fn card(&mut self, player: &mut Player) -> Option<Card> {
        let (reading, choices) = (self.reading.as_ref()?, self.choices.clone());
        let step = reading.current();
        let shown = step.script.iter().filter(|_| step.goal.is_none() || choices.help > 1).flat_map(statements);
        let unsaid = shown.skip(reading.said.len()).filter(|_| reading.phase != Phase::Done).collect();
        let onward = match reading.phase {
            Phase::Opening if player.is_working() => Some(Control::new(t!("Cancel"), Intent::Cancel)),
            Phase::Opening | Phase::Playing => Some(Control::learn(t!("Skip ahead"), Learn::Skip)),
            Phase::Ready if step.goal.is_some() => Some(Control::learn(t!("Check"), Learn::Check)),
            Phase::Ready => Some(Control::learn(t!("Run"), Learn::Run)),
            Phase::Done if reading.step + 1 < reading.lesson.steps.len() => {
                Some(Control::learn(t!("Next"), Learn::Go(reading.step + 1)))
            }
            Phase::Done => None,
        };
        let mut card = Card {
            lesson: reading.lesson.clone(),
            step: reading.step,
            phase: reading.phase,
            spot: reading.pointer.spot,
            figures: (reading.figures.each_ref())
                .map(|part| part.iter().map(|(name, figure)| (name.clone(), figure.text())).collect()),
            said: reading.said.clone(),
            unsaid,
            choices,
            mistake: reading.mistakes.first().cloned(),
            onward,
            embedded: !self.is_app(),
        };
        if card.onward.is_none() && self.is_app() {
            card.onward = Some(self.sequel(player));
        }
        Some(card)
    }

    /// Where to go from the end of a lesson.
    fn sequel(&mut self, player: &mut Player) -> Control {
        let entries = self.library.entries(language::current(), player).and_then(Result::ok).unwrap_or_default();
        let mut rest = entries.iter().skip_while(|entry| self.place != Place::Lesson(entry.name.clone()));
        match (rest.next(), rest.next()) {
            (Some(this), Some(next)) if !this.is_incident() && !next.is_incident() => {
                Control::learn(t!("Next lesson"), Learn::Visit(format!("#lesson={}", next.name)))
            }
            _ => Control::new(t!("All lessons"), Intent::Dialog(Some(DialogId::Learn))),
        }
    }

    fn catalogue(&mut self, player: &mut Player) -> Catalogue {
        let (entries, remark) = match self.library.entries(language::current(), player) {
            None => (Vec::new(), t!("Loading…").into()),
            Some(Err(reason)) => (Vec::new(), t!("The list of lessons could not be loaded: {reason}", reason)),
            Some(Ok(entries)) if self.remembers => (entries, String::new()),
            Some(Ok(entries)) => (entries, Course::forgetful().into()),
        };
        let marked = |entry: Entry| {
            let mark = self.progress.of(&entry.name);
            (entry, mark)
        };
        Catalogue { entries: entries.into_iter().map(marked).collect(), remark }
    }

    pub(super) fn forgetful() -> &'static str {
        t!("Your progress cannot be saved in this browser, so it will be lost when you leave.")
    }
}
