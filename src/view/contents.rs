//! A stored partition as a flat list of what was written, tombstones included.

use super::words::{clipped, stamp};
use crate::cql;
use crate::model::{CellState, DecoratedKey, Deletion, Mutation, Partition, Row, Second, Sorted, Table, Timestamp};
use crate::sim::World;

/// One cell or deletion.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The row and column. Two replicas' versions of one thing have the same place.
    pub place: String,
    pub value: String,
    pub dead: bool,
    pub timestamp: Timestamp,
}

const LONGEST_VALUE: usize = 40;

/// A partition key as `nodetool getendpoints` takes it.
pub fn key_text(table: &Table, key: &DecoratedKey) -> String {
    cql::key_text(table, &key.key).join(":")
}

/// A partition on one line: its key and its first few cells.
pub fn partition_text(table: &Table, partition: &Partition, world: &World) -> String {
    let entries = entries(table, partition, 3, world.now().wall.second());
    let cells: Vec<String> = entries.iter().take(4).map(|entry| format!("{} = {}", entry.place, entry.value)).collect();
    let written = entries.iter().map(|entry| entry.timestamp).max().map(|newest| format!(" @ {}", stamp(newest)));
    let more = if entries.len() > 4 || partition.rows.len() > 3 { ", …" } else { "" };
    format!(
        "{}: {}{more}{}",
        clipped(&key_text(table, &partition.key), 24),
        cells.join(", "),
        written.unwrap_or_default()
    )
}

pub fn mutation_text(mutation: &Mutation, world: &World) -> String {
    let table = world.schema().table_by_id(mutation.table);
    table.map_or_else(|| t!("to a table that is gone").into(), |table| partition_text(table, &mutation.update, world))
}

fn clustering_text(table: &Table, clustering: &Sorted) -> String {
    clipped(&cql::clustering_text(table, clustering).join(":"), LONGEST_VALUE)
}

fn tombstone(place: String, deletion: Deletion) -> Entry {
    Entry { place, value: t!("tombstone").into(), dead: true, timestamp: deletion.timestamp }
}

/// The entries of a partition's first `rows` rows.
pub fn entries(table: &Table, partition: &Partition, rows: usize, now: Second) -> Vec<Entry> {
    let mut entries = Vec::from_iter(partition.deletion.map(|deletion| tombstone(t!("partition").into(), deletion)));
    for range in partition.range_tombstones.iter().take(rows) {
        let [start, end] = [&range.slice.start, &range.slice.end].map(|bound| clustering_text(table, bound));
        entries.push(tombstone(t!("rows {start}…{end}", start, end), range.deletion));
    }
    for row in partition.statics.as_deref().into_iter().chain(&partition.rows).take(rows) {
        row_entries(table, row, now, &mut entries);
    }
    entries
}

fn row_entries(table: &Table, row: &Row, now: Second, entries: &mut Vec<Entry>) {
    let clustering = clustering_text(table, &row.clustering);
    let place = |what: &str| if clustering.is_empty() { what.into() } else { format!("{clustering} · {what}") };
    entries.extend(row.deletion.map(|deletion| tombstone(place(t!("row")), deletion)));
    if let Some(marker) = row.marker.filter(|_| row.cells.is_empty()) {
        let dead = !marker.is_live(now);
        let value = if dead { t!("expired") } else { t!("exists") }.into();
        entries.push(Entry { place: place(t!("row marker")), value, dead, timestamp: marker.timestamp });
    }
    for (column, deletion) in &row.collection_deletions {
        entries.extend(table.column_by_id(*column).map(|column| tombstone(place(&column.name), *deletion)));
    }
    for cell in &row.cells {
        let (column, element, value) = cql::cell_text(table, cell);
        let name = element.map_or_else(|| column.clone(), |element| format!("{column}[{}]", clipped(&element, 12)));
        let value = clipped(&value, LONGEST_VALUE);
        let value = match cell.state {
            CellState::Deleted(_) => t!("tombstone").into(),
            CellState::Expiring(expiry) if expiry.at <= now => t!("expired").into(),
            CellState::Expiring(expiry) => t!("{value} (TTL {now} s)", value, now = expiry.at.0 - now.0),
            CellState::Live | CellState::Counter => value,
        };
        entries.push(Entry { place: place(&name), value, dead: !cell.is_live(now), timestamp: cell.timestamp });
    }
}
