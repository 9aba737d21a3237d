//! Getting near a far moment a slice at a time, so that seeking it, or recalling it, is then quick.
//!
//! In a large run the snapshots lie far apart. A scout is one more, played on from the nearest while the world stays put.

use std::rc::Rc;

use super::rewind::Snapshot;
use super::{SLICE_EVENTS, Session};
use crate::check::History;
use crate::model::{Span, Time};
use crate::sim::Sink;

/// A replay of no more events than this is no wait.
const NEAR_EVENTS: u64 = 60_000;
/// A scout stops this long before its moment, so that what led up to that is still replayed.
const LEAD: Span = Span::millis(200);
/// More than the moments behind one explanation.
const MAX_SCOUTS: usize = 10;

impl Session {
    /// Whether little has to be replayed to reach a moment.
    pub fn is_near(&self, time: Time) -> bool {
        let (rewind, time) = (&self.rewind, time.min(self.frontier()));
        let index = rewind.nearest_index(time + LEAD * -1);
        let world = &rewind.snapshots[index].world;
        let gap = rewind.snapshots.get(index + 1).map_or(rewind.interval, |next| next.world.events() - world.events());
        gap <= NEAR_EVENTS || time - world.time() <= LEAD * 2
    }

    /// Brings a scout nearer to a moment, and tells how far it has got.
    pub fn approach(&mut self, time: Time) -> Time {
        let target = time.min(self.frontier()) + LEAD * -1;
        let rewind = &mut self.rewind;
        let is_travelling = |snapshot: &Snapshot| snapshot.scouting == Some(target);
        if !is_travelling(rewind.nearest(target)) {
            let scout = Snapshot { scouting: Some(target), ..Snapshot::clone(rewind.nearest(target)) };
            let distance = |index: usize| Some(((rewind.snapshots[index].scouting? - target).0.abs(), index));
            let scouts: Vec<_> = (0..rewind.snapshots.len()).filter_map(distance).collect();
            if let Some(&(_, furthest)) = scouts.iter().max().filter(|_| scouts.len() >= MAX_SCOUTS) {
                rewind.snapshots.remove(furthest);
            }
            let place = rewind.snapshots.partition_point(|other| other.world.time() <= target).max(1);
            rewind.snapshots.insert(place, Rc::new(scout));
        }
        let index = rewind.nearest_index(target);
        let Snapshot { world, applied, history_cursor, .. } = Rc::make_mut(&mut rewind.snapshots[index]);
        let (mut sink, mut budget) = (Sink::default(), SLICE_EVENTS);
        let next = rewind.log.get(*applied).map_or(target, |entry| entry.time.min(target));
        world.run(next, &mut budget, &mut sink);
        // A snapshot holds whole instants.
        world.run(world.time(), &mut { u64::MAX }, &mut sink);
        while let Some(entry) = rewind.log.get(*applied).filter(|entry| entry.time == world.time()) {
            world.act(entry.action.clone(), &mut sink);
            *applied += 1;
        }
        let mut history = History::default();
        sink.facts.iter().for_each(|fact| history.observe(fact));
        *history_cursor += history.cursor();
        world.time()
    }
}
