//! The course: which lesson is open, the hash lab, the reader's progress and their language.
//!
//! It stands between the page and the [`Player`]. A lesson gets a player of its own, and the visitor's is put aside
//! untouched until they come back.

mod card;
mod check;
mod handover;
mod library;
mod pointer;
mod progress;
mod reading;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod translations;

use std::rc::Rc;

pub use card::{Card, Catalogue, Desk};
pub use check::check_lesson;
pub use library::Entry;
pub use progress::Bookmark;
pub use reading::Phase;

use super::dialog::DialogId;

use super::intent::Intent;
use super::keeping::Storage;
use super::lab::{Dials, Lab};
use super::language::{self, Language};
use super::options::Options;
use super::player::Player;
use super::undo::{Past, Pasts};
use super::words::clipped;
use crate::session::JobId;
use crate::session::lesson::Lesson;
use crate::shell::Record;
use card::Choices;
use library::Library;
use progress::Progress;
use reading::Reading;

const PROGRESS_KEY: &str = "ringside-progress";
const LANGUAGE_KEY: &str = "ringside-language";

#[derive(Clone, Debug, PartialEq)]
pub enum Learn {
    /// Goes to `#lesson=NAME[&step=N]` or `#hashlab`. Any other address leads back to the visitor's own run.
    Visit(String),
    Go(usize),
    Run,
    Skip,
    Answer(usize),
    Check,
    /// Shows a challenge's hint, and then its solution.
    Help,
    /// Leaves the lesson, and keeps its cluster.
    Sandbox,
    Dials(Dials),
    LookUp(String),
    /// With whether the reader chose it, and so wants it remembered.
    Speak(Language, bool),
}

#[derive(Clone, Debug, Default, PartialEq)]
enum Place {
    #[default]
    Home,
    /// By its name, which is empty for the one that the page's author gave.
    Lesson(String),
    Lab,
    /// With a lesson's cluster: the address of the step that it came from, and the player's revision then.
    Sandbox(String, u32),
}

#[derive(Debug, Default)]
pub struct Course {
    /// Only the app has any.
    storage: Option<Rc<dyn Storage>>,
    place: Place,
    /// The lesson and step to open once their files are here.
    wanted: Option<(String, usize)>,
    /// The lesson that the page's author gave, and the address at which the element opened.
    authors: Option<Rc<Lesson>>,
    first: String,
    reading: Option<Reading>,
    choices: Choices,
    /// The visitor's own run, while a lesson or the lab has its place.
    parked: Option<Player>,
    lab: Option<Lab>,
    library: Library,
    language: Language,
    /// The lesson on screen is not in that language yet.
    untranslated: bool,
    /// The reader's last job when the goal was last tried.
    tried: Option<JobId>,
    progress: Progress,
    /// False once the browser has failed to store it.
    remembers: bool,
    /// What the browser was last told.
    told: Option<(Place, Option<Bookmark>)>,
}

impl Course {
    /// `storage` is the app's, and `fragment` that of its address.
    pub fn new(options: &Options, storage: Option<Rc<dyn Storage>>, fragment: &str, player: &mut Player) -> Course {
        let (authors, language) = (options.authors_lesson.clone(), options.language);
        let lab = options.views.lab.then(|| Lab::new(Dials::CLASSIC, Dials::CLASSIC));
        let name = if authors.is_some() { Some("") } else { options.lesson.as_deref() };
        let first = name.map_or(fragment.into(), |name| format!("#lesson={name}"));
        let mut course = Course { storage, authors, language, lab, first, remembers: true, ..Course::default() };
        course.visit(&course.first.clone(), player);
        course.proceed(player);
        course
    }

    fn is_app(&self) -> bool {
        self.storage.is_some()
    }

    pub fn apply(&mut self, intent: Intent, player: &mut Player) {
        match (intent, &mut self.reading) {
            (Intent::Learn(learn), _) => self.learn(learn, player),
            (Intent::Fetched(name, text), _) => self.library.receive(name, text),
            (Intent::Visit(address), _) => {
                self.visit(&address, player);
                if self.place == Place::Home && self.wanted.is_none() {
                    player.visit(&address, false);
                    // The address is the visitor's own doing, and may be a link.
                    self.told = None;
                }
            }
            (Intent::Reset(None), Some(_)) => self.learn(Learn::Go(0), player),
            (intent, reading) => {
                match (&intent, reading.as_mut()) {
                    (Intent::Cancel, Some(reading)) if player.errand.is_none() => reading.abandon(),
                    // A step of the clock can overshoot the end of a script.
                    (Intent::Step, Some(reading)) => reading.disturb(),
                    (Intent::Dialog(Some(DialogId::Learn)), _) => self.library.forgive(),
                    _ => {}
                }
                let before = player.session().latest_job();
                player.apply(intent);
                // A lesson holds the clock, and what the reader runs needs it.
                player.playing |= reading.is_some() && player.session().latest_job() != before;
            }
        }
        self.proceed(player);
    }

    fn learn(&mut self, learn: Learn, player: &mut Player) {
        let lab = self.reading.as_mut().map_or(&mut self.lab, |reading| &mut reading.pointer.lab);
        match learn {
            Learn::Dials(dials) => *lab = lab.as_ref().map(|lab| lab.turned(dials)),
            Learn::LookUp(key) => *lab = lab.as_ref().map(|lab| lab.seeking(key)),
            Learn::Visit(address) => self.visit(&address, player),
            Learn::Speak(language, chosen) => {
                self.library.forgive();
                self.language = language;
                self.storage
                    .iter()
                    .filter(|_| chosen)
                    .for_each(|storage| _ = storage.set(LANGUAGE_KEY, language.code()));
            }
            Learn::Sandbox if self.reading.is_some() => self.release(player),
            learn => self.read(learn, player),
        }
    }

    fn read(&mut self, learn: Learn, player: &mut Player) {
        let Some(reading) = &mut self.reading else { return };
        let is_ready = reading.phase == Phase::Ready;
        match learn {
            Learn::Go(step) => {
                reading.go(step, player);
                self.choices = Choices::default();
            }
            Learn::Answer(answer) if is_ready => {
                self.choices.answer = Some(answer);
                reading.run(true, player);
            }
            Learn::Run if is_ready => {
                self.choices.refusal = None;
                reading.run(true, player);
            }
            Learn::Skip => reading.skip(player),
            Learn::Check if is_ready => {
                self.choices.refusal =
                    reading.try_goal(player).map(|fault| fault.message.replace("ExpectationFailed: ", ""))
            }
            Learn::Help => self.choices.help = (self.choices.help + 1).min(2),
            _ => {}
        }
    }

    fn visit(&mut self, address: &str, player: &mut Player) {
        self.library.forgive();
        (self.wanted, player.open_dialog) = (None, None);
        if let Some(rest) = address.strip_prefix("#lesson=") {
            let (name, step) = rest.split_once("&step=").unwrap_or((rest, ""));
            self.wanted = Some((name.into(), step.parse::<usize>().unwrap_or(1).saturating_sub(1)));
        } else if address == "#hashlab" {
            self.park(player);
            (self.place, self.reading, player.playing) = (Place::Lab, None, false);
            self.lab.get_or_insert_with(|| Lab::new(Dials::CLASSIC, Dials::CLASSIC));
        } else if self.place != Place::Home {
            self.parked
                .take()
                .filter(|_| !self.is_own(player))
                .into_iter()
                .for_each(|own| drop(player.change_for(own)));
            (self.place, self.reading, self.lab) = (Place::Home, None, None);
        }
    }

    fn park(&mut self, player: &mut Player) {
        let is_own = self.is_own(player);
        player.keep(true);
        let left = player.change_for(player.blank());
        if is_own {
            self.parked = Some(left);
        }
    }

    /// A lesson's cluster becomes the visitor's own run once they have acted on it in the sandbox.
    fn is_own(&self, player: &Player) -> bool {
        self.place == Place::Home || matches!(self.place, Place::Sandbox(_, revision) if revision != player.revision)
    }

    /// Hands the lesson's cluster to the reader. In the app, Undo leads back to the run that they had.
    fn release(&mut self, player: &mut Player) {
        self.place = Place::Sandbox(self.address(), player.revision);
        (self.reading, self.lab, player.playing, player.pasts) = (None, None, true, Pasts::default());
        if let Some((storage, own)) = self.storage.clone().zip(self.parked.as_ref()) {
            player.pasts.leave(Past::Run(Box::new(own.run.clone())));
            player.keep_in(storage);
        }
    }

    fn address(&self) -> String {
        match (&self.place, &self.reading) {
            (Place::Lesson(name), Some(reading)) if reading.step > 0 => {
                format!("#lesson={name}&step={}", reading.step + 1)
            }
            (Place::Lesson(name), _) => format!("#lesson={name}"),
            (Place::Lab, _) => "#hashlab".into(),
            _ => String::new(),
        }
    }

    fn lesson(&mut self, name: &str, player: &mut Player) -> Option<Result<Rc<Lesson>, String>> {
        let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        match &self.authors {
            Some(lesson) if name.is_empty() => Some(Ok(lesson.clone())),
            _ if name.is_empty() || !is_name => Some(Err(t!("That is not the name of a lesson.").into())),
            _ => self.library.lesson(name, self.language, player),
        }
    }

    /// Does whatever was waiting for a file, for a script to end or for the reader to act.
    fn proceed(&mut self, player: &mut Player) {
        self.translate(player);
        if let Some((name, step)) = self.wanted.clone()
            && let Some(lesson) = self.lesson(&name, player)
        {
            self.wanted = None;
            match lesson {
                Ok(lesson) => {
                    self.park(player);
                    (self.place, self.choices) = (Place::Lesson(name), Choices::default());
                    self.reading = Some(Reading::new(lesson, step));
                }
                Err(reason) => player.warn(&t!(
                    "The lesson “{name}” could not be opened. {reason}",
                    name = clipped(&name, 40),
                    reason = clipped(&reason, 140)
                )),
            }
        }
        if self.is_app() && (self.reading.is_some() || player.open_dialog == Some(DialogId::Learn)) {
            // The page will want the list, and a file that it asked for itself would wait for another frame.
            self.library.entries(self.language, player);
        }
        self.play(player);
        self.tell(player);
    }

    /// Plays the lesson on, and tries a challenge's goal whenever something that the reader ran has ended.
    fn play(&mut self, player: &mut Player) {
        let Some(reading) = &mut self.reading else { return };
        let was_busy = reading.is_busy();
        reading.proceed(player);
        let latest = Some(player.session().latest_job());
        if was_busy {
            self.tried = latest;
        } else if reading.phase == Phase::Ready && player.jobs.is_empty() && self.tried != latest {
            (self.tried, self.choices.refusal) = (latest, None);
            reading.try_goal(player);
        }
    }

    fn translate(&mut self, player: &mut Player) {
        if self.language != language::current() {
            match self.library.speak(self.language, player) {
                None => return,
                Some(Ok(())) => {
                    self.untranslated = true;
                    self.parked.iter_mut().chain([&mut *player]).for_each(Player::retell);
                }
                Some(Err(reason)) => {
                    self.language = language::current();
                    player.warn(&t!("The translation could not be loaded. {reason}", reason));
                }
            }
        }
        let Place::Lesson(name) = self.place.clone() else { return self.untranslated = false };
        if self.untranslated
            && let Some(lesson) = self.lesson(&name, player)
        {
            self.untranslated = false;
            self.reading.iter_mut().zip(lesson).for_each(|(reading, lesson)| reading.lesson = lesson);
        }
    }

    /// Lets `seconds` pass on screen. A step's script ends on the instant.
    pub fn frame(&mut self, player: &mut Player, seconds: f64, has_time: &mut dyn FnMut() -> bool) {
        player.frame(self.reading.as_ref().and_then(Reading::paced_job), seconds, has_time);
        self.proceed(player);
    }

    /// As [`Player::work`], through all that a lesson has to run unseen.
    pub fn work(&mut self, player: &mut Player, has_time: &mut dyn FnMut() -> bool) -> Option<Vec<Rc<Record>>> {
        loop {
            let records = player.work(has_time)?;
            self.proceed(player);
            if !player.is_working() {
                return Some(records);
            } else if !has_time() {
                return None;
            }
        }
    }

    /// Answers memory that has grown past the budget. Tells why, if the run had to stop.
    pub fn run_short(&mut self, player: &mut Player) -> Option<String> {
        player.run_short().inspect(|_| self.reading.iter_mut().for_each(Reading::abandon))
    }

    /// Keeps the address bar and the stored progress in step with the page.
    fn tell(&mut self, player: &mut Player) {
        let Some(storage) = self.storage.as_ref().filter(|_| self.wanted.is_none()) else { return };
        let mark = self.reading.as_ref().map(|reading| {
            let is_last = reading.step + 1 == reading.lesson.steps.len();
            Bookmark { step: reading.step, done: is_last && reading.phase == Phase::Done }
        });
        if self.told.as_ref().is_some_and(|told| (&told.0, told.1) == (&self.place, mark)) {
            return;
        } else if let Some((place, _)) = self.told.replace((self.place.clone(), mark)) {
            storage.locate(&self.address(), place != self.place);
        }
        // Another tab may have got further meanwhile.
        let stored = Progress::parse(&storage.get(PROGRESS_KEY).unwrap_or_default());
        if let Some(stored) = stored.as_ref().filter(|_| self.remembers) {
            self.progress = stored.clone();
        }
        if let (Place::Lesson(name), Some(mark)) = (&self.place, mark) {
            self.progress.note(name, mark);
            let remembers = stored.is_some() && storage.set(PROGRESS_KEY, &self.progress.text());
            if std::mem::replace(&mut self.remembers, remembers) && !remembers {
                player.warn(Course::forgetful());
            }
        }
    }
}
