//! Where a read looks, what it counts, and how versions are reconciled.

use ringside::model::*;
use ringside::storage::*;

use crate::fixture::*;

#[test]
fn a_read_skips_the_files_that_cannot_matter() {
    let mut fixture = Fixture::default();
    fixture.store.set_auto_compaction(TABLE, false);
    for (ids, row, timestamp) in [(0..50, 0, 1), (0..50, 0, 2), (0..50, 9, 3), (50..100, 0, 4), (60..61, 0, 5)] {
        ids.for_each(|id| fixture.put(id, row, timestamp));
        fixture.flush();
    }
    let read = fixture.store.read(&ReadCommand { slices: [Slice::prefix(clustering(0))].into(), ..fixture.command(1) });
    let probes = [Probe::OutOfRange, Probe::BloomNo, Probe::OutOfSlice, Probe::Read, Probe::Superseded];
    assert!(read.unwrap().probes.sstables.into_iter().eq((1..=5).rev().zip(probes)));
    assert_eq!(fixture.read(1).probes.count(Probe::Read), 3);

    let deletion = Some(Deletion { timestamp: Timestamp(9), at: fixture.now });
    fixture.apply(Partition { deletion, ..Partition::new(key(1)) });
    let read = fixture.read(1);
    assert_eq!((read.probes.memtable, read.probes.count(Probe::Read), read.live_rows), (true, 0, 0));
}

#[test]
fn tombstones_warn_then_fail_then_are_forgotten() {
    let config =
        StoreConfig { tombstone_warn_threshold: 10, tombstone_failure_threshold: 100, ..StoreConfig::default() };
    let mut fixture = Fixture::new(TableParams::default(), config);
    (0..=101).for_each(|row| fixture.put(1, row, 1));
    (0..=100).for_each(|row| fixture.apply(delete_row(1, row, 2, fixture.now)));
    let from = |fixture: &Fixture, row| {
        fixture.store.read(&ReadCommand { slices: [rows(row..999)].into(), limit: 1, ..fixture.command(1) })
    };
    assert!(from(&fixture, 0).unwrap_err().message.starts_with("Scanned over 101 tombstones"));
    assert!(from(&fixture, 1).unwrap().warning.unwrap().starts_with("Read 1 live rows and 100 tombstone cells"));
    assert_eq!(from(&fixture, 91).unwrap().warning, None);
    fixture.now.0 += 10 * DAY;
    assert!(from(&fixture, 0).is_err());
    fixture.now.0 += 1;
    assert_eq!(from(&fixture, 0).unwrap().response.partitions[0].rows.len(), 1);
}

#[test]
fn one_range_tombstone_counts_twice_whatever_it_hides() {
    let mut fixture = Fixture::default();
    (0..500).for_each(|row| fixture.put(1, row, 1));
    let tombstone =
        RangeTombstone { slice: rows(0..499), deletion: Deletion { timestamp: Timestamp(1), at: fixture.now } };
    fixture.apply(Partition { range_tombstones: vec![tombstone], ..Partition::new(key(1)) });
    assert_eq!((fixture.read(1).live_rows, fixture.read(1).tombstones), (1, 2));
}

#[test]
fn a_large_collection_grows_and_is_cleared() {
    let mut fixture = Fixture::default();
    let row = |row: Row| Partition { rows: vec![Row { clustering: clustering(0), ..row }], ..Partition::new(key(1)) };
    for element in 0..500 {
        let cells = vec![Cell { path: clustering(element * 7 % 500), ..cell(element.into(), CellState::Live, b"") }];
        fixture.apply(row(Row { cells, ..Row::default() }));
    }
    let earlier = fixture.store.clone();
    let collection_deletions = vec![(ColumnId(2), Deletion { timestamp: Timestamp(99), at: fixture.now })];
    fixture.apply(row(Row { collection_deletions, ..Row::default() }));
    fixture.flush();
    let cells = |store: &Store| store.read(&fixture.command(1)).unwrap().response.partitions[0].rows[0].cells.len();
    assert_eq!((cells(&earlier), cells(&fixture.store)), (500, 400));
}

#[test]
fn ties_go_to_tombstones_then_expiring_cells_then_greater_bytes() {
    let expiring = |at, ttl_seconds| CellState::Expiring(Expiry { at: Second(at), ttl_seconds });
    let rising = [
        cell(7, CellState::Live, &1_i32.to_be_bytes()),
        cell(7, CellState::Live, &(-1_i32).to_be_bytes()),
        cell(7, expiring(50, 9), b"z"),
        cell(7, expiring(60, 9), b"y"),
        cell(7, expiring(60, 8), b"x"),
        cell(7, CellState::Deleted(Second(1)), b""),
        cell(7, CellState::Deleted(Second(2)), b""),
        cell(8, CellState::Live, b""),
    ];
    for (index, winner) in rising.iter().enumerate() {
        assert!(rising[..index].iter().all(|loser| winner.supersedes(loser) && !loser.supersedes(winner)));
    }
}

#[test]
fn counter_shards_add_up_and_replay_harmlessly() {
    let update = |cell| Partition { rows: vec![Row { cells: vec![cell], ..Row::default() }], ..Partition::new(key(1)) };
    let add = |delta: i64| update(cell(5, CellState::Counter, &delta.to_be_bytes()));
    let (mut held, mut sent) = (Partition::new(key(1)), Vec::new());
    for (leader, delta) in [(2, 10), (1, 5), (2, -3)] {
        let mut batch = add(delta - 1);
        batch.merge(add(1));
        batch.add_counter_shards(Some(&held), NodeId(leader));
        held.merge(batch.clone());
        sent.push(batch);
    }
    sent.into_iter().rev().for_each(|again| held.merge(again));
    assert_eq!(counter_total(&held.rows[0].cells[0].value), 12);
    assert_eq!(counter_shards(&held.rows[0].cells[0].value).count(), 2);
    held.merge(update(cell(1, CellState::Deleted(Second(0)), b"")));
    assert_eq!(held.live_rows(Second(0)), 0);
}
