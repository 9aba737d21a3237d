//! Going back: restore the nearest snapshot, then replay the logged actions. Acting in the past drops the future.

use std::rc::Rc;

use super::Session;
use crate::check::History;
use crate::model::Time;
use crate::sim::{Action, Fact, Sink, World};

/// The work between snapshots, and so the most that a seek replays until some have been evicted.
const SNAPSHOT_EVENTS: u64 = 12_000;
const BYTES_PER_EVENT: u64 = 16;
const SNAPSHOT_BUDGET_BYTES: u64 = 64 << 20;
const SNAPSHOTS_KEPT: std::ops::RangeInclusive<u64> = 4..=128;
/// What one node keeps about one peer, and about itself.
const PEER_BYTES: u64 = 160;
const NODE_BYTES: u64 = 8 << 10;

/// An action, with when it was taken and the statement that it came from.
#[derive(Clone, Debug)]
pub struct Entry {
    pub time: Time,
    /// In the journal.
    pub line: usize,
    pub text: Rc<str>,
    pub action: Action,
}

/// A point in a run, to which it can be cut back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub time: Time,
    pub lines: usize,
    pub actions: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Snapshot {
    pub world: World,
    /// How many of the log's actions it has had.
    pub applied: usize,
    pub history_cursor: usize,
    /// For a scout, the moment that it was sent to.
    pub scouting: Option<Time>,
}

#[derive(Clone, Debug)]
pub(super) struct Rewind {
    pub log: Vec<Entry>,
    applied: usize,
    /// Oldest first. The first is the world as it was formed.
    pub snapshots: Vec<Rc<Snapshot>>,
    /// The latest moment that has been reached.
    frontier: Time,
    pub takes_snapshots: bool,
    /// In events, until the next snapshot.
    pub interval: u64,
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
        let snapshots = vec![Rc::new(Snapshot { world: world.clone(), applied: 0, history_cursor: 0, scouting: None })];
        Rewind {
            log: Vec::new(),
            applied: 0,
            snapshots,
            frontier: world.time(),
            takes_snapshots,
            interval: SNAPSHOT_EVENTS,
            jobs_before_seek: 0,
        }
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

    pub fn log(&mut self, time: Time, line: usize, text: &Rc<str>, action: &Action) {
        self.frontier = time;
        self.log.push(Entry { time, line, text: text.clone(), action: action.clone() });
        self.applied += 1;
    }

    /// The latest snapshot from no later than `time`.
    pub fn nearest(&self, time: Time) -> &Rc<Snapshot> {
        &self.snapshots[self.nearest_index(time)]
    }

    pub fn nearest_index(&self, time: Time) -> usize {
        self.snapshots.partition_point(|snapshot| snapshot.world.time() <= time).max(1) - 1
    }

    /// Takes a snapshot if enough work has been done since the last.
    pub fn observe(&mut self, world: &World, history: &History) {
        self.frontier = self.frontier.max(world.time());
        let last = self.snapshots.last().map_or(0, |snapshot| snapshot.world.events());
        if !self.takes_snapshots || world.events() < last + self.interval {
            return;
        }
        self.snapshots.push(Rc::new(Snapshot {
            world: world.clone(),
            applied: self.applied,
            history_cursor: history.cursor(),
            scouting: None,
        }));
        let room = (SNAPSHOT_BUDGET_BYTES / snapshot_bytes(world).max(1))
            .clamp(*SNAPSHOTS_KEPT.start(), *SNAPSHOTS_KEPT.end());
        // After each one the nodes copy whatever they write to. That is wasted if it is soon evicted, and costs most
        // when their memtables are large.
        let copied = world.nodes().map(|node| node.store().memtable_bytes()).sum::<u64>() / BYTES_PER_EVENT;
        self.interval = (world.events() / room).max(copied.min(4 * SNAPSHOT_EVENTS)).max(SNAPSHOT_EVENTS);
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
        if time < self.world.time() || self.rewind.nearest(time).world.events() > self.world.events() {
            self.restore(time);
        }
        self.advance(time, &mut { u64::MAX });
        self.rewind_shell();
    }

    fn restore(&mut self, time: Time) {
        let nearest = self.rewind.nearest(time).clone();
        (self.world, self.rewind.applied) = (nearest.world.clone(), nearest.applied);
        self.history.seek(nearest.history_cursor);
        self.sink = Sink::default();
    }

    /// The present, before whatever is done next.
    pub fn mark(&self) -> Mark {
        let time = self.world.time();
        Mark { time, lines: self.journal.partition_point(|line| line.time <= time), actions: self.rewind.applied }
    }

    fn forget_after(&mut self, Mark { time, lines, actions }: Mark) {
        self.rewind.log.truncate(actions);
        self.rewind.snapshots.retain(|snapshot| snapshot.world.time() <= time && snapshot.applied <= actions);
        self.rewind.frontier = time;
        self.cut_journal(lines, time);
    }

    /// Drops any future, because something else is about to happen.
    pub(super) fn fork(&mut self) {
        if self.is_in_the_past() {
            self.forget_after(self.mark());
        }
        self.history.fork();
    }

    /// Goes back to a mark, as if nothing after it had happened.
    pub fn cut_back(&mut self, mark: Mark) {
        let journal = &self.journal;
        let is_unmoved = |line: Option<usize>| line.is_some_and(|line| line < mark.lines && !journal[line].several);
        self.jobs.retain(|job| !job.pending.is_empty() && job.pending.iter().all(|pending| is_unmoved(pending.line)));
        self.forget_after(mark);
        self.restore(mark.time);
        self.seek(mark.time);
        self.history.fork();
    }

    /// The world at a moment, and the facts from `from` up to it that are `wanted`. The session stays as it is.
    pub fn recall(&self, from: Time, to: Time, wanted: &dyn Fn(&Fact) -> bool) -> (World, Vec<Fact>) {
        let nearest = self.rewind.nearest(Time(from.0 - 1));
        let (mut world, mut sink, mut facts) = (nearest.world.clone(), Sink::default(), Vec::new());
        let mut actions = self.rewind.log[nearest.applied..].iter().take_while(|entry| entry.time <= to).peekable();
        loop {
            if world.run(actions.peek().map_or(to, |entry| entry.time), &mut { SNAPSHOT_EVENTS }, &mut sink) {
                let Some(entry) = actions.next() else { break };
                world.act(entry.action.clone(), &mut sink);
            }
            facts.extend(sink.facts.drain(..).filter(|fact| fact.time >= from && wanted(fact)));
            sink.finished.clear();
        }
        facts.extend(sink.facts.into_iter().filter(|fact| fact.time >= from && wanted(fact)));
        (world, facts)
    }
}
