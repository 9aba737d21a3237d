//! What a client would see of a partition: its live rows and values, without timestamps or tombstones.

use crate::model::{
    Bytes, CellState, ColumnId, DecoratedKey, Partition, Position, ReadCommand, Row, Second, Slice, Table,
    counter_total,
};

/// A row's clustering, or `None` for the static row; and one of its cells, or `None` for the fact that it exists.
pub(super) type Item = (Option<Bytes>, Option<(ColumnId, Bytes, Bytes)>);

pub(super) fn visible(partition: &Partition, now: Second) -> Vec<Item> {
    let statics = partition.statics.iter().map(|row| (None, &**row));
    let rows = partition.rows.iter().map(|row| (Some(row.clustering.order.clone()), row));
    let mut items = Vec::new();
    for (name, row) in statics.chain(rows).filter(|(_, row)| row.is_live(now)) {
        items.push((name.clone(), None));
        items.extend(row.cells.iter().filter(|cell| cell.is_live(now)).map(|cell| {
            let value = if cell.state == CellState::Counter {
                counter_total(&cell.value).to_be_bytes().into()
            } else {
                cell.value.clone()
            };
            (name.clone(), Some((cell.column, cell.path.order.clone(), value)))
        }));
    }
    items
}

/// The part of a partition that lies in some slices, at a cost that does not grow with the rest.
pub(super) fn within(partition: &Partition, slices: &[Slice]) -> Partition {
    let rows = slices.iter().flat_map(|slice| {
        let first = partition.rows.partition_point(|row| row.clustering < slice.start);
        partition.rows[first..].iter().take_while(|row| slice.contains(&row.clustering))
    });
    let (deletion, statics, range_tombstones) =
        (partition.deletion, partition.statics.clone(), partition.range_tombstones.clone());
    Partition { key: partition.key.clone(), deletion, statics, range_tombstones, rows: rows.cloned().collect() }
}

/// What is left of a partition in a table that may have dropped columns since.
pub(super) fn surviving(mut partition: Partition, table: &Table) -> Partition {
    partition.rows.iter_mut().chain(partition.statics.as_deref_mut()).for_each(|row| table.forget_dropped_columns(row));
    partition
}

pub(super) fn merged(a: &Partition, b: Partition) -> Partition {
    let mut both = a.clone();
    both.merge(b);
    both
}

/// Whether merging another update undoes some of what this one writes, or keeps some of what it deletes.
pub(super) fn loses_to(update: &Partition, other: &Partition) -> bool {
    let any_time = Second(i64::MIN);
    let both = visible(&merged(update, other.clone()), any_time);
    let survives = |row: &Row| both.iter().any(|(name, _)| name.as_ref() == Some(&row.clustering.order));
    let undone = visible(update, any_time).iter().any(|item| !both.contains(item));
    let undeleted = (update.deletion.is_some() && !both.is_empty())
        || update.rows.iter().any(|row| row.deletion.is_some() && survives(row));
    let is_counter = update.rows.iter().flat_map(|row| &row.cells).any(|cell| cell.state == CellState::Counter);
    (undone || undeleted) && !is_counter
}

/// The slices of a partition that a read's answer speaks for, or `None` if it does not speak for the partition.
pub(super) fn covered(command: &ReadCommand, stopped_at: Option<&Position>, key: &DecoratedKey) -> Option<Vec<Slice>> {
    let mut slices = command.slices.to_vec();
    let mut cut = |part: Slice| slices = slices.iter().filter_map(|slice| slice.intersect(&part)).collect();
    match &command.after {
        Some(after) if *key < after.key => return None,
        Some(after) if *key == after.key => cut(Slice::split_at(after.clustering.as_ref()?, command.reversed).1),
        _ => {}
    }
    match stopped_at {
        Some(stop) if *key > stop.key => return None,
        Some(Position { key: last, clustering: Some(row) }) if key == last => {
            cut(Slice::split_at(row, command.reversed).0)
        }
        _ => {}
    }
    Some(slices)
}
