//! What an element was asked to be: its attributes and its script.

use std::rc::Rc;

use super::commands::{OPENING, scene};
use super::language::Language;
use super::page::Views;
use super::player::Player;
use crate::model::{Error, Result};
use crate::session::lesson::Lesson;
use crate::session::{Recording, link};

const DEFAULT_SEED: u64 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub script: String,
    pub views: Views,
    pub seed: u64,
    /// The element is the whole page.
    pub app: bool,
    /// The app's address, for links.
    pub home: String,
    /// The last try at opening a link or a kept run has failed, so this one must not.
    pub afresh: bool,
    pub language: Language,
    /// The name of one of Ringside's lessons, with `&step=N` if it is to open there.
    pub lesson: Option<String>,
    /// The element's text, if that is a lesson and no script.
    pub authors_lesson: Option<Rc<Lesson>>,
}

impl Options {
    /// `option` gives an attribute by name, and the element's script as `script`.
    pub fn read(option: &dyn Fn(&str) -> Option<String>) -> Result<Options> {
        let seed = option("seed").filter(|seed| !seed.is_empty()).map_or(Ok(DEFAULT_SEED), |seed| seed.parse());
        let run = option("run")
            .filter(|packed| !packed.is_empty())
            .and_then(|packed| link::recording_in(&format!("run={packed}")))
            .transpose()?;
        let mut script = run.or_else(|| option("script")).unwrap_or_default();
        let is_lesson = option("src").is_some_and(|address| address.ends_with(".md")) || Lesson::is_lesson(&script);
        // What was typed in a run may look like a lesson.
        let is_lesson = is_lesson && !Recording::is_one(&script);
        let authors_lesson = is_lesson.then(|| Lesson::parse(&std::mem::take(&mut script)).map(Rc::new)).transpose();
        Ok(Options {
            script,
            language: Language::named(&option("language").unwrap_or_default()),
            lesson: option("lesson").filter(|name| !name.is_empty()),
            authors_lesson: authors_lesson
                .map_err(|mistake| Error::usage(format!("The lesson has a mistake on {mistake}")))?,
            views: Views::parse(&option("view").unwrap_or_default())?,
            seed: seed.map_err(|_| Error::usage("The seed must be a whole number."))?,
            app: option("app").is_some(),
            home: option("home").unwrap_or_default(),
            afresh: option("afresh").is_some(),
        })
    }

    /// All that the element would run, with the opening scene where it stands in for a script.
    pub fn whole_script(&self) -> String {
        script_or_scene(&self.script, self.views.full)
    }
}

pub(super) fn script_or_scene(script: &str, full: bool) -> String {
    if full && script.trim().is_empty() { scene(OPENING) } else { script.into() }
}

impl Player {
    /// The player of a new element.
    pub fn open(options: &Options) -> Player {
        let mut player = Player::new(&options.script, options.seed, options.views.full);
        player.home.clone_from(&options.home);
        player
    }
}
