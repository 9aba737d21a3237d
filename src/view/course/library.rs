//! The course's files, each fetched when it is first wanted: the list of lessons, the lessons and the translations.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::session::lesson::Lesson;

use crate::view::language::{self, Catalog, Language};
use crate::view::player::Player;

/// `None` while a file is on its way.
pub type Awaited<T> = Option<Result<T, String>>;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    pub title: String,
    pub summary: String,
    pub steps: usize,
}

impl Entry {
    pub fn is_incident(&self) -> bool {
        self.name.starts_with("incident-")
    }
}

#[derive(Debug, Default)]
pub struct Library {
    files: BTreeMap<String, Awaited<Rc<str>>>,
    /// Leaked once each, since `t!` hands out `&'static str`.
    catalogs: Vec<(Language, &'static Catalog)>,
}

impl Library {
    pub fn receive(&mut self, name: String, text: Result<String, String>) {
        self.files.insert(name, Some(text.map(Rc::from)));
    }

    /// Lets the files that could not be had be asked for again.
    pub fn forgive(&mut self) {
        self.files.retain(|_, file| !matches!(file, Some(Err(_))));
    }

    fn file(&mut self, name: String, player: &mut Player) -> Awaited<Rc<str>> {
        if !self.files.contains_key(&name) {
            player.wanted.push(name.clone());
        }
        self.files.entry(name).or_default().clone()
    }

    /// The lessons in order. `scripts/catalogue.mjs` writes a line for each, with tabs between its fields.
    pub fn entries(&mut self, language: Language, player: &mut Player) -> Awaited<Vec<Entry>> {
        let entry = |line: &str| {
            let mut fields = line.split('\t').map(String::from);
            let (name, steps) = (fields.next()?, fields.next()?.parse().ok()?);
            Some(Entry { name, steps, title: fields.next()?, summary: fields.next()? })
        };
        let file = self.file(format!("{}/index.txt", language.folder()), player)?;
        Some(file.map(|text| text.lines().filter_map(entry).collect()))
    }

    /// In English if it has no translation that fits.
    pub fn lesson(&mut self, name: &str, language: Language, player: &mut Player) -> Awaited<Rc<Lesson>> {
        let [english, words] =
            [Language::English, language].map(|language| self.file(format!("{}/{name}.md", language.folder()), player));
        let (english, words) = (english?, words?);
        let lesson = english.and_then(|text| Lesson::parse(&text).map_err(|mistake| mistake.to_string()));
        Some(lesson.map(|lesson| {
            let translated = words.ok().filter(|_| language != Language::English);
            translated.and_then(|words| lesson.translated(&words).ok()).unwrap_or_else(|| Rc::new(lesson))
        }))
    }

    /// Has `t!` speak a language, once its catalog is here.
    pub fn speak(&mut self, language: Language, player: &mut Player) -> Awaited<()> {
        if language != Language::English && self.catalogs.iter().all(|(known, _)| *known != language) {
            let file = self.file(format!("{}.json", language.folder()), player)?;
            match file.and_then(|text| serde_json::from_str(&text).map_err(|error| error.to_string())) {
                Ok(catalog) => self.catalogs.push((language, Box::leak(Box::new(catalog)))),
                Err(reason) => return Some(Err(reason)),
            }
        }
        language::set(self.catalogs.iter().find(|(known, _)| *known == language).copied());
        Some(Ok(()))
    }
}
