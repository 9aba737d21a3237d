//! The writes behind one statement's result: those that it shows, those that it misses, and those that lost.

use std::rc::Rc;

use super::calls::{Call, Incident, Seen, Timeline, Written};
use super::visible::{Item, covered, loses_to, merged, visible, within};
use super::writes::deletes;
use super::{Cause, History, Mention};
use crate::model::{
    Cell, CellState, Column, ErrorKind, Mutation, NodeId, Partition, ReadCommand, ReadTarget, Row, Second, Span,
    TableId, Ticket, Time,
};
use crate::sim::Product;

const MAX_INFLUENCES: usize = 200;

/// One partition of one statement that wrote.
#[derive(Clone, Debug)]
pub struct Write {
    pub statement: Mention,
    pub mutation: Rc<Mutation>,
    /// What its client was told, if that was an error.
    pub error: Option<ErrorKind>,
}

#[derive(Clone, Debug)]
pub enum Influence {
    /// The result holds a cell or tombstone of this write.
    Source(Write),
    /// Something that this write wrote would be there, but for its TTL.
    Expired(Write),
    /// The result would be another if these replicas had had it. A cause is given if they once did.
    Missed(Write, Rc<[NodeId]>, Option<Cause>),
    /// The first write began after the second had ended, and lost to it by its timestamp.
    Beaten(Write, Write),
}

type Pair<'a> = (&'a Call, &'a Written);

fn write((call, written): Pair) -> Write {
    let error = call.outcome.as_ref().and_then(|outcome| outcome.result.as_ref().err()).map(|error| error.kind);
    Write { statement: call.mention(), mutation: written.mutation.clone(), error }
}

/// Whether anything of an update is still there in a merged partition.
fn shows(held: &Partition, update: &Partition) -> bool {
    let shares = |ours: &Row, theirs: &Row| {
        let is_bare = ours.cells.is_empty() && ours.marker.is_some() && ours.marker == theirs.marker;
        let has_cell = |cell: &Cell| {
            theirs.cells.iter().any(|other| {
                // A replica sends an expired cell as a tombstone.
                let is_same = other.value == cell.value || matches!(cell.state, CellState::Deleted(_));
                other.place(cell).is_eq() && other.timestamp == cell.timestamp && is_same
            })
        };
        is_bare || (ours.deletion.is_some() && ours.deletion == theirs.deletion) || ours.cells.iter().any(has_cell)
    };
    (held.deletion.is_some() && held.deletion == update.deletion)
        || held
            .range_tombstones
            .iter()
            .any(|ours| update.range_tombstones.iter().any(|it| it.deletion == ours.deletion))
        || held.statics.as_ref().zip(update.statics.as_ref()).is_some_and(|(ours, theirs)| shares(ours, theirs))
        || update.rows.iter().any(|theirs| held.row(&theirs.clustering).is_some_and(|ours| shares(ours, theirs)))
}

fn rows(partition: &Partition) -> impl Iterator<Item = &Row> {
    partition.rows.iter().chain(partition.statics.as_deref())
}

/// Whether a cell or row of an update has expired, and nothing has been written over it.
fn has_expired(held: &Partition, update: &Partition, now: Second) -> bool {
    let is_expired = |cell: &Cell| matches!(cell.state, CellState::Expiring(_)) && !cell.is_live(now);
    let has_expiry =
        |row: &Row| row.cells.iter().any(is_expired) || row.marker.is_some_and(|marker| !marker.is_live(now));
    rows(update).any(has_expiry) && shows(&merged(held, update.clone()), update)
}

/// Whether a partition holds a counter that an update adds to.
fn counts(held: &Partition, update: &Partition) -> bool {
    let is_counter = |cell: &&Cell| cell.state == CellState::Counter;
    rows(update).any(|theirs| {
        let ours = rows(held).filter(|ours| ours.clustering == theirs.clustering).flat_map(|ours| &ours.cells);
        ours.filter(is_counter)
            .any(|cell| theirs.cells.iter().filter(is_counter).any(|other| other.column == cell.column))
    })
}

impl Call {
    /// What it would see of a partition: the rows, and the columns that it names or that its result has.
    fn sees(&self, partition: &Partition, command: &ReadCommand) -> Vec<Item> {
        let result = self.outcome.as_ref().and_then(|outcome| outcome.result.as_ref().ok());
        let names = |name: &str| {
            self.text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word.eq_ignore_ascii_case(name))
        };
        let is_wanted = |column: &Column| match result {
            Some(Product::Rows(rows)) if !self.text.contains('*') => {
                rows.columns.iter().any(|shown| shown.name == column.name) || names(&column.name)
            }
            _ => true,
        };
        let mut items = visible(partition, command.now);
        items.retain(|(_, cell)| {
            cell.as_ref().is_none_or(|(id, ..)| command.table.column_by_id(*id).is_some_and(is_wanted))
        });
        items
    }
}

impl Timeline {
    /// The writes to a table that began before a moment and that no TRUNCATE has undone, latest first.
    fn writes_to(&self, table: TableId, end: Time) -> impl Iterator<Item = Pair<'_>> {
        let truncations =
            self.between(Time(i64::MIN), end).filter(|(_, incident)| *incident == Incident::Truncation(table));
        let since = truncations.last().map_or(Time(i64::MIN), |(time, _)| time);
        let calls = self.calls.iter().rev().filter(move |call| (since..end).contains(&call.start));
        let writes = calls.flat_map(|call| call.writes.iter().map(move |written| (call, written)));
        writes.filter(move |(_, written)| written.mutation.table == table)
    }

    fn behind_read(&self, reader: &Call, seen: &Seen, found: &mut Vec<Influence>) {
        let Seen { command, response, .. } = seen;
        let is_in_target = |(call, written): &Pair| {
            let key = &written.mutation.update.key;
            call.ticket != reader.ticket
                && match &command.target {
                    ReadTarget::Key(wanted) => wanted == key,
                    ReadTarget::Range(range) => range.contains(key.token),
                }
        };
        // Latest first, so that a source is met after the writes that it beat.
        let mut unseen: Vec<Pair> = Vec::new();
        for pair @ (writer, written) in self.writes_to(command.table.id, reader.end).filter(is_in_target) {
            let key = &written.mutation.update.key;
            let Some(slices) = covered(command, response.stopped_at.as_ref(), key) else { continue };
            let update = within(&written.mutation.update, &slices);
            let nothing = Partition::new(key.clone());
            let held = response.partition(key).unwrap_or(&nothing);
            // An index or a limit for each partition leaves out rows without saying which.
            let is_whole = command.lookup.is_none() && command.per_partition_limit == u32::MAX;
            let changes = || reader.sees(&merged(held, update.clone()), command) != reader.sees(held, command);
            let is_missed = is_whole && changes();
            if !is_missed && has_expired(held, &update, command.now) {
                found.push(Influence::Expired(write(pair)));
            } else if !is_missed && (shows(held, &update) || counts(held, &update)) {
                let is_beaten = |(later, lost): &mut Pair| {
                    writer.end <= later.start
                        && lost.mutation.update.key == *key
                        && loses_to(&lost.mutation.update, &update)
                };
                found.extend(unseen.extract_if(.., is_beaten).map(|lost| Influence::Beaten(write(lost), write(pair))));
                found.push(Influence::Source(write(pair)));
                unseen.extend(writer.succeeded().then_some(pair));
            } else if is_missed {
                let gc_grace = Span::seconds(command.table.params.gc_grace_seconds.into());
                let is_purged = deletes(&written.mutation.update) && self.elapsed(writer.start, reader.end) >= gc_grace;
                let cause = is_purged
                    .then_some(Cause::TombstonePurged)
                    .or_else(|| self.reason_for_loss(writer, written, reader.end));
                found.push(Influence::Missed(write(pair), seen.sources.clone(), cause));
            } else if writer.succeeded() {
                unseen.push(pair);
            }
            if found.len() >= MAX_INFLUENCES {
                return;
            }
        }
    }
}

/// Latest writes first. `None` if the history no longer holds the statement.
pub fn lineage(history: &History, ticket: Ticket) -> Option<Vec<Influence>> {
    let (timeline, mut found) = (Timeline::of(history), Vec::new());
    let call = timeline.calls.iter().find(|call| call.ticket == ticket)?;
    call.reads.iter().for_each(|seen| timeline.behind_read(call, seen, &mut found));
    for written in call.writes.iter().take(MAX_INFLUENCES) {
        let update = &written.mutation.update;
        let wins = |(earlier, theirs): &Pair| {
            earlier.end <= call.start
                && theirs.mutation.update.key == update.key
                && loses_to(update, &theirs.mutation.update)
        };
        let winner = timeline.writes_to(written.mutation.table, call.start).find(wins);
        found.extend(winner.map(|winner| Influence::Beaten(write((call, written)), write(winner))));
    }
    Some(found)
}
