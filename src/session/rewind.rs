//! Going back: restore the nearest snapshot, then replay the logged actions. Acting in the past drops the future.

use std::rc::Rc;

use super::Session;
use crate::check::History;
use crate::model::Time;
use crate::sim::{Action, Sink, World};

/// The work between snapshots, and so the most that a seek replays until some have been evicted.
const SNAPSHOT_EVENTS: u64 = 8_000;
const SNAPSHOT_BUDGET_BYTES: u64 = 64 << 20;
const SNAPSHOTS_KEPT: std::ops::RangeInclusive<u64> = 4..=128;
/// What one node keeps about one peer, and about itself.
const PEER_BYTES: u64 = 160;
const NODE_BYTES: u64 = 8 << 10;

/// An action, with when it was taken and the statement that it came from.
#[derive(Clone, Debug)]
pub struct Entry {
    pub time: Time,
    pub text: Rc<str>,
    pub action: Action,
}

#[derive(Clone, Debug)]
struct Snapshot {
    world: World,
    /// How many of the log's actions it has had.
    applied: usize,
    history_cursor: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Rewind {
    log: Vec<Entry>,
    applied: usize,
    /// Oldest first. The first is the world as it was formed.
    snapshots: Vec<Snapshot>,
    /// The latest moment that has been reached.
    frontier: Time,
    pub takes_snapshots: bool,
    /// The number of the last job that was submitted before the last seek.
    pub jobs_before_seek: u32,
}

/// An upper estimate: most stored data is shared between neighbouring snapshots.
fn snapshot_bytes(world: &World) -> u64 {
    let nodes = world.machines().count() as u64;
    world
        .nodes()
        .map(|node| NODE_BYTES + nodes * PEER_BYTES + node.store().load_bytes() + node.store().memtable_bytes())
        .sum()
}

impl Rewind {
    pub fn new(world: &World, takes_snapshots: bool) -> Rewind {
        let snapshots = vec![Snapshot { world: world.clone(), applied: 0, history_cursor: 0 }];
        Rewind { log: Vec::new(), applied: 0, snapshots, frontier: world.time(), takes_snapshots, jobs_before_seek: 0 }
    }

    pub fn is_blank(&self) -> bool {
        self.log.is_empty()
    }

    /// When the next action is to be replayed, if one is.
    pub fn next_time(&self) -> Option<Time> {
        self.log.get(self.applied).map(|entry| entry.time)
    }

    pub fn replay_next(&mut self, world: &mut World, sink: &mut Sink) {
        world.act(self.log[self.applied].action.clone(), sink);
        self.applied += 1;
    }

    pub fn log(&mut self, time: Time, text: &Rc<str>, action: &Action) {
        if time < self.frontier || self.applied < self.log.len() {
            self.log.truncate(self.applied);
            self.snapshots.retain(|snapshot| snapshot.world.time() <= time && snapshot.applied <= self.applied);
        }
        self.frontier = time;
        self.log.push(Entry { time, text: text.clone(), action: action.clone() });
        self.applied += 1;
    }

    /// Takes a snapshot if enough work has been done since the last.
    pub fn observe(&mut self, world: &World, history: &History) {
        self.frontier = self.frontier.max(world.time());
        let last = self.snapshots.last().map_or(0, |snapshot| snapshot.world.events());
        if !self.takes_snapshots || world.events() < last + SNAPSHOT_EVENTS {
            return;
        }
        self.snapshots.push(Snapshot { world: world.clone(), applied: self.applied, history_cursor: history.cursor() });
        let room = (SNAPSHOT_BUDGET_BYTES / snapshot_bytes(world).max(1))
            .clamp(*SNAPSHOTS_KEPT.start(), *SNAPSHOTS_KEPT.end());
        while self.snapshots.len() as u64 > room {
            // Evicting the one whose neighbours are closest keeps the longest replay short.
            let gap =
                |&index: &usize| self.snapshots[index + 1].world.events() - self.snapshots[index - 1].world.events();
            let evicted = (1..self.snapshots.len() - 1).min_by_key(gap).unwrap_or(1);
            self.snapshots.remove(evicted);
        }
    }
}

impl Session {
    /// Every action taken, those still ahead of a rewound world included.
    pub fn log(&self) -> &[Entry] {
        &self.rewind.log
    }

    /// The latest moment that has been reached.
    pub fn frontier(&self) -> Time {
        self.rewind.frontier.max(self.world.time())
    }

    pub fn is_in_the_past(&self) -> bool {
        self.world.time() < self.rewind.frontier || self.rewind.next_time().is_some()
    }

    /// Goes to a moment from zero to the frontier, after any actions taken at it.
    pub fn seek(&mut self, time: Time) {
        self.rewind.frontier = self.frontier();
        self.rewind.jobs_before_seek = self.jobs_submitted;
        let time = time.clamp(Time(0), self.rewind.frontier);
        let snapshots = &self.rewind.snapshots;
        let nearest = &snapshots[snapshots.partition_point(|snapshot| snapshot.world.time() <= time) - 1];
        if time < self.world.time() || nearest.world.events() > self.world.events() {
            (self.world, self.rewind.applied) = (nearest.world.clone(), nearest.applied);
            self.history.seek(nearest.history_cursor);
            self.sink = Sink::default();
            self.epoch += 1;
        }
        self.advance(time, &mut { u64::MAX });
    }
}
