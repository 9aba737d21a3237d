//! The commit log: segments that all tables share, kept until every table in them has been flushed.
//!
//! An empty entry is a sync marker. Replay trusts a segment only as far as its last marker.

use smallvec::SmallVec;

use super::file::{ENTRY_OVERHEAD, File};
use crate::model::TableId;

/// The end of an entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct LogPosition {
    segment: u32,
    offset: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Segment {
    pub id: u32,
    pub entries: u32,
    /// Entries that a power cut would lose.
    pub unsynced: u32,
    /// Entries that even a process kill would lose.
    pub unmarked: u32,
    file: File,
    /// Tables with unflushed entries here, and where the last of those ends.
    dirty: SmallVec<[(TableId, u64); 2]>,
}

impl Segment {
    pub fn bytes(&self) -> u64 {
        self.file.length()
    }

    /// The tables that keep this segment from being deleted.
    pub fn dirty_tables(&self) -> impl Iterator<Item = TableId> {
        self.dirty.iter().map(|(table, _)| *table)
    }

    fn mark(&mut self) {
        if std::mem::take(&mut self.unmarked) > 0 {
            self.file.append(&[]);
        }
    }
}

#[derive(Clone, Debug)]
pub struct CommitLog {
    /// Oldest first. The last is written to.
    pub segments: Vec<Segment>,
    pub last_id: u32,
    pub needs_mark: bool,
    pub needs_sync: bool,
}

impl CommitLog {
    /// An empty log whose segments follow an earlier one's.
    pub fn after(last_id: u32) -> CommitLog {
        CommitLog { segments: Vec::new(), last_id, needs_mark: false, needs_sync: false }
    }

    /// At or past every entry so far, and before every later one.
    pub fn position(&self) -> LogPosition {
        LogPosition { segment: self.last_id, offset: self.segments.last().map_or(u64::MAX, Segment::bytes) }
    }

    /// Says whether the entry began a new segment.
    pub fn append(&mut self, table: TableId, payload: &[u8], segment_bytes: u64) -> bool {
        let size = (payload.len() + ENTRY_OVERHEAD) as u64;
        let full = self.segments.last().is_none_or(|active| active.bytes() + size > segment_bytes);
        if full {
            self.last_id += 1;
            self.segments.push(Segment { id: self.last_id, ..Segment::default() });
        }
        let active = self.segments.len() - 1;
        let active = &mut self.segments[active];
        active.file.append(payload);
        active.entries += 1;
        active.unsynced += 1;
        active.unmarked += 1;
        match active.dirty.iter_mut().find(|(dirty, _)| *dirty == table) {
            Some((_, end)) => *end = active.file.length(),
            None => active.dirty.push((table, active.file.length())),
        }
        (self.needs_mark, self.needs_sync) = (true, true);
        full
    }

    pub fn mark(&mut self) {
        self.segments.iter_mut().for_each(Segment::mark);
        self.needs_mark = false;
    }

    pub fn sync(&mut self) {
        self.mark();
        for segment in &mut self.segments {
            segment.file.sync();
            segment.unsynced = 0;
        }
        self.needs_sync = false;
    }

    /// Notes that a table no longer needs its entries up to `position`. Returns how many segments that deleted.
    pub fn clean(&mut self, table: TableId, position: LogPosition) -> u32 {
        let before = self.segments.len();
        self.segments.retain_mut(|segment| {
            let id = segment.id;
            segment
                .dirty
                .retain(|(dirty, end)| *dirty != table || LogPosition { segment: id, offset: *end } > position);
            !segment.dirty.is_empty() || id == self.last_id
        });
        (before - self.segments.len()) as u32
    }

    pub fn into_files(self) -> Vec<(u32, File)> {
        self.segments.into_iter().map(|segment| (segment.id, segment.file)).collect()
    }
}

/// Hands over a segment's entries as far as its last sound marker. Returns how many bytes lay beyond that.
pub fn replay(id: u32, file: &File, mut apply: impl FnMut(LogPosition, &[u8])) -> u64 {
    let marked = file.entries(0).filter(|(payload, _)| payload.is_empty()).last().map_or(0, |(_, end)| end);
    for (payload, offset) in file.entries(0).take_while(|(_, end)| *end < marked) {
        if !payload.is_empty() {
            apply(LogPosition { segment: id, offset }, payload);
        }
    }
    file.length() - marked
}
