//! Deciding what to compact. A strategy looks at the files and returns a [`Choice`]; it changes nothing.

mod leveled;
mod size_tiered;
mod tiers;
mod time_window;
mod tombstones;
mod unified;

use std::rc::Rc;

pub use tiers::Tier;

use super::job::Split;
use super::work::Request;
use super::{SsTable, StoreConfig, TableStore};
use crate::model::{CompactionClass, Second, TokenSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompactionKind {
    /// The table's strategy chose it.
    Minor,
    /// One file is rewritten to be rid of its old tombstones.
    Tombstone,
    /// Files that hold nothing live and hide nothing are deleted whole.
    Expired,
    Major,
    UserDefined,
    Cleanup,
    Scrub,
}

impl CompactionKind {
    pub(super) fn is_requested(self) -> bool {
        !matches!(self, Self::Minor | Self::Tombstone | Self::Expired)
    }
}

type Files = Vec<Rc<SsTable>>;

#[derive(Clone, Debug)]
pub struct Choice {
    pub kind: CompactionKind,
    pub inputs: Files,
    /// Of the outputs.
    pub level: u8,
    pub split: Split,
    pub keep: Option<TokenSet>,
}

impl Choice {
    fn new(kind: CompactionKind, inputs: Files) -> Choice {
        // A file that is rewritten alone stays in its level, where it still overlaps nothing.
        let level = if let [only] = &inputs[..] { only.level() } else { 0 };
        Choice { kind, inputs, level, split: Split::Never, keep: None }
    }
}

pub struct Planner<'a> {
    table: &'a TableStore,
    config: &'a StoreConfig,
    now: Second,
}

fn total_bytes(files: &[Rc<SsTable>]) -> u64 {
    files.iter().map(|file| file.bytes()).sum()
}

/// Sorts by a number, and by generation among equals.
fn sort_by(files: &mut Files, key: &dyn Fn(&SsTable) -> i128) {
    crate::model::sort_by(files, |a, b| (key(a), a.generation).cmp(&(key(b), b.generation)));
}

impl<'a> Planner<'a> {
    pub fn new(table: &'a TableStore, config: &'a StoreConfig, now: Second) -> Planner<'a> {
        Planner { table, config, now }
    }

    /// What the table's strategy would do next.
    pub fn automatic(&self) -> Option<Choice> {
        if !self.is_enabled() {
            return None;
        }
        let files = self.files(&|_| true);
        let by_strategy = || match self.class() {
            CompactionClass::SizeTiered => self.size_tiered(files),
            CompactionClass::Leveled => self.leveled(&files),
            CompactionClass::TimeWindow => self.time_window(files),
            CompactionClass::Unified => self.unified(&files),
        };
        self.expired().or_else(by_strategy).or_else(|| self.tombstone_heavy())
    }

    /// The next compaction that a request needs, if any.
    pub fn requested(&self, request: &Request) -> Option<Choice> {
        let choice = match request {
            Request::Major => self.major(self.files(&|_| true)),
            Request::UserDefined(only) => {
                Choice::new(CompactionKind::UserDefined, self.files(&|file| only.contains(&file.generation)))
            }
            Request::Cleanup(keep) => {
                let strays = |file: &SsTable| file.keys().any(|key| !keep.contains(key.token));
                let first = self.files(&|_| true).into_iter().find(|file| strays(file))?;
                Choice { keep: Some(keep.clone()), ..Choice::new(CompactionKind::Cleanup, vec![first]) }
            }
            Request::Scrub => {
                let damaged = self.table.sstables().iter().find(|file| file.is_damaged())?;
                Choice::new(CompactionKind::Scrub, vec![damaged.clone()])
            }
        };
        (!choice.inputs.is_empty()).then_some(choice)
    }

    fn major(&self, files: Files) -> Choice {
        let (level, split) = match self.class() {
            CompactionClass::Leveled => (self.level_for(total_bytes(&files)), self.leveled_split()),
            CompactionClass::Unified => (0, self.shards(&files)),
            CompactionClass::SizeTiered | CompactionClass::TimeWindow => (0, Split::Never),
        };
        Choice { level, split, ..Choice::new(CompactionKind::Major, files) }
    }

    fn is_enabled(&self) -> bool {
        self.table.auto_compaction && self.flag("enabled", true)
    }

    /// The files that may be compacted and pass a test, oldest generation first.
    fn files(&self, wanted: &dyn Fn(&SsTable) -> bool) -> Files {
        let usable = self.table.sstables().iter().filter(|file| !self.table.suspects.contains(&file.generation));
        let mut files = usable.filter(|file| wanted(file)).cloned().collect();
        sort_by(&mut files, &|_| 0);
        files
    }

    fn class(&self) -> CompactionClass {
        self.table.definition.params.compaction.class
    }

    fn option(&self, name: &str) -> Option<&'a str> {
        self.table.definition.params.compaction.options.get(name).map(String::as_str)
    }

    fn number(&self, name: &str, default: f64) -> f64 {
        self.option(name).and_then(|text| text.parse().ok()).unwrap_or(default)
    }

    fn flag(&self, name: &str, default: bool) -> bool {
        self.option(name).map_or(default, |text| text.eq_ignore_ascii_case("true"))
    }

    fn min_threshold(&self) -> usize {
        self.number("min_threshold", 4.0).max(2.0) as usize
    }

    fn max_threshold(&self) -> usize {
        self.number("max_threshold", 32.0).max(2.0) as usize
    }
}
