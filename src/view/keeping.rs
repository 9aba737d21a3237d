//! Keeps the visitor's run in the browser, so that a reload brings it back.
//!
//! A tab writes only to a slot that it filled itself and that nobody has changed since. So a second tab, or a link,
//! goes on in a slot of its own. `docs/recordings.md` defines what is stored.

use std::fmt;
use std::rc::Rc;

use super::intent::{Control, Intent};
use super::player::Player;
use super::words::duration;
use crate::model::{Span, sort_by};
use crate::session::link;

const SLOTS: u8 = 10;

/// What the app has of the browser.
pub trait Storage {
    fn get(&self, key: &str) -> Option<String>;
    /// Tells whether it was stored. Storage may be full, or denied.
    fn set(&self, key: &str, value: &str) -> bool;
    /// The run that this entry of this tab's history was showing.
    fn own_run(&self) -> Option<u64>;
    fn set_own_run(&self, run: u64);
    /// In milliseconds since 1970.
    fn now(&self) -> u64;
    /// Puts a fragment in the address bar, as a new entry of the history or in place of the present one.
    fn locate(&self, _fragment: &str, _is_new: bool) {}
}

impl fmt::Debug for dyn Storage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Storage")
    }
}

/// The comment on the first line of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Label {
    slot: u8,
    /// When it was first stored, which names it.
    run: u64,
    saved: u64,
    statements: u64,
    from_link: bool,
}

#[derive(Debug)]
pub struct Keeper {
    storage: Rc<dyn Storage>,
    /// As this tab last wrote or found it.
    own: Option<Label>,
    from_link: bool,
    /// The player's revision when it was last stored, when that was, and its size then.
    revision: u32,
    saved: u64,
    bytes: usize,
    refused: bool,
    /// The address has changed, so this entry of the tab's history is no longer that of the run on screen.
    moved_on: bool,
}

fn key(slot: u8) -> String {
    format!("ringside-run-{slot}")
}

impl Keeper {
    fn read(&self, slot: u8) -> Option<(Label, String)> {
        let text = self.storage.get(&key(slot))?;
        let mut words = text.strip_prefix("-- kept ")?.split_whitespace();
        let mut number = || words.next()?.parse().ok();
        let (run, saved, statements) = (number()?, number()?, number()?);
        Some((Label { slot, run, saved, statements, from_link: words.next() == Some("link") }, text))
    }

    /// Latest first.
    fn labels(&self) -> Vec<Label> {
        let mut labels: Vec<Label> = (0..SLOTS).filter_map(|slot| Some(self.read(slot)?.0)).collect();
        sort_by(&mut labels, |a, b| b.saved.cmp(&a.saved));
        labels
    }

    pub(super) fn offers(&self) -> Vec<Control> {
        let offer = |label: Label| {
            let statements = plural!("{n} statement", "{n} statements", n = label.statements);
            let age = duration(Span::seconds((self.storage.now().saturating_sub(label.saved) / 1000).max(10) as i64));
            let text = match label.from_link {
                true => t!("{statements}, {age} ago, begun from a link", statements, age),
                false => t!("{statements}, {age} ago", statements, age),
            };
            Control::new(text, Intent::Restore(label.slot))
        };
        self.labels().into_iter().filter(|label| Some(*label) != self.own).map(offer).collect()
    }

    /// An empty slot, or else that of the run that would be missed least.
    fn vacancy(&self, labels: &[Label]) -> u8 {
        let empty = (0..SLOTS).find(|&slot| self.storage.get(&key(slot)).is_none());
        empty.or(labels.iter().min_by_key(|label| (!label.from_link, label.saved)).map(|label| label.slot)).unwrap_or(0)
    }

    fn store(&mut self, recording: &str, statements: u64) -> bool {
        let own = self.own.filter(|own| self.read(own.slot).is_some_and(|(found, _)| found == *own));
        let others = if own.is_some() { Vec::new() } else { self.labels() };
        // Times are names too, so no two may be the same.
        let saved = others.iter().chain(&own).map(|label| label.saved + 1).fold(self.storage.now(), u64::max);
        let (slot, run) = own.map_or_else(|| (self.vacancy(&others), saved), |own| (own.slot, own.run));
        let source = if self.from_link { "link" } else { "own" };
        let stored = self.storage.set(&key(slot), &format!("-- kept {run} {saved} {statements} {source}\n{recording}"));
        if stored {
            self.own = Some(Label { slot, run, saved, statements, from_link: self.from_link });
            if !self.moved_on {
                self.storage.set_own_run(run);
            }
        }
        stored
    }

    /// The run has been opened only in part, and must not take the place of the whole.
    pub(super) fn spare_slot(&mut self) {
        self.own = None;
    }

    /// What comes next is another run, which must not take this one's slot.
    pub(super) fn let_go(&mut self) {
        (self.own, self.from_link) = (None, false);
    }
}

impl Player {
    /// Makes this the app's player.
    pub fn keep_in(&mut self, storage: Rc<dyn Storage>) {
        self.keeper = Some(Keeper {
            storage,
            own: None,
            from_link: false,
            revision: self.revision,
            saved: 0,
            bytes: 0,
            refused: false,
            moved_on: false,
        });
    }

    /// Opens what an address stands for: the run that this tab had there, a link's run, or on `arrival` the last run.
    pub fn visit(&mut self, fragment: &str, arrival: bool) {
        let Some(keeper) = &self.keeper else { return };
        let (labels, own_run) = (keeper.labels(), keeper.storage.own_run());
        let own = labels.iter().copied().find(|label| Some(label.run) == own_run);
        if own.is_some() && own == keeper.own {
            return;
        }
        self.alert = None;
        self.keeper.iter_mut().for_each(|keeper| keeper.moved_on = true);
        let is_link = own.is_none() && link::recording_in(fragment).is_some_and(|text| self.open_run(text));
        let last = labels.into_iter().find(|label| !label.from_link).filter(|_| arrival && !is_link);
        let restored = own.or(last).filter(|label| self.restore(label.slot));
        self.keeper.iter_mut().for_each(|keeper| keeper.moved_on = false);
        if let Some(keeper) = self.keeper.as_mut().filter(|_| is_link || restored.is_some()) {
            keeper.own = own.and(restored);
            keeper.from_link = is_link || restored.is_some_and(|label| label.from_link);
            // Merely looking at a run is no reason to store it again.
            keeper.revision = self.revision;
        }
        if arrival {
            self.pasts = Default::default();
        }
    }

    pub(super) fn restore(&mut self, slot: u8) -> bool {
        let text = self.keeper.as_ref().and_then(|keeper| keeper.read(slot));
        text.is_some_and(|(_, text)| self.open_run(Ok(text)))
    }

    /// Stores the run if it has changed. On `leaving`, time that has passed is a change too.
    pub fn keep(&mut self, leaving: bool) {
        let is_due = |keeper: &Keeper| match keeper.revision == self.revision {
            true => leaving && keeper.own.is_some(),
            false => leaving || keeper.storage.now().abs_diff(keeper.saved) >= self.rest_after_writing(keeper.bytes),
        };
        if self.setup.is_some() || !self.keeper.as_ref().is_some_and(is_due) {
            return;
        }
        let mut recording = self.recording();
        recording.view.insert("playing".into(), self.playing.to_string());
        let Some(keeper) = &mut self.keeper else { return };
        let text = recording.to_string();
        let refused = !keeper.store(&text, recording.statements.len() as u64);
        (keeper.revision, keeper.saved, keeper.bytes) = (self.revision, keeper.storage.now(), text.len());
        if !std::mem::replace(&mut keeper.refused, refused) && refused {
            let text = t!(
                "The browser's storage is full or denied, so a reload will lose this run. Save it as a file, under Share."
            );
            self.warn(text);
        }
    }
}
