//! A node starts on a disk with one piece replaced. An input's first byte says which, and the rest takes its place.

use ringside::model::*;
use ringside::storage::*;

use crate::fixture::*;

type Forge = fn(&mut Disk, &mut dyn FnMut(&[u8]) -> Vec<u8>);

thread_local! {
    /// Every kind of row and deletion, in two SSTables and in the log.
    static WRITTEN: Fixture = {
        let mut fixture = Fixture::default();
        for round in 0..3 {
            let (timestamp, at) = (i64::from(round) + 1, fixture.now);
            (0..4).for_each(|row| fixture.put(row % 2, row + round, timestamp));
            fixture.apply(insert(2, round, timestamp, Some(Expiry { ttl_seconds: 60, at: Second(at.0 + 60) })));
            fixture.apply(delete_row(1, 1, timestamp, at));
            let deletion = Deletion { timestamp: Timestamp(timestamp), at };
            fixture.apply(Partition { deletion: Some(deletion), ..Partition::new(key(3)) });
            let range_tombstones = vec![RangeTombstone { slice: rows(0..round + 1), deletion }];
            fixture.apply(Partition { range_tombstones, ..Partition::new(key(0)) });
            if round < 2 {
                fixture.flush();
            }
        }
        fixture
    };
}

fn stopped() -> Disk {
    WRITTEN.with(|written| written.store.clone().close(Loss::None))
}

fn pieces(forge: Forge) -> Vec<Vec<u8>> {
    let mut pieces = Vec::new();
    forge(&mut stopped(), &mut |piece| {
        pieces.push([&[pieces.len() as u8], piece].concat());
        piece.into()
    });
    pieces
}

fn start_on(forge: Forge, input: &[u8]) {
    let Some((&which, replacement)) = input.split_first() else { return };
    let (mut disk, mut numbers, mut node) = (stopped(), 0.., Fixture::default());
    forge(&mut disk, &mut |piece| if numbers.next() == Some(which) { replacement } else { piece }.into());
    node.store = Store::open(disk, node.schema.clone(), StoreConfig::default(), node.now);
    for id in 0..4 {
        _ = node.store.read(&node.command(id));
    }
    _ = node.store.read(&node.scan());
    _ = node.store.export(TABLE, &[TokenRange::ALL]).next_chunk(1000);
    node.compact(None);
    node.store.scrub(TABLE);
    node.settle();
    assert!(node.files().iter().all(|file| !file.is_damaged()));
    node.put(9, 0, 1);
    node.restart(Loss::None);
    assert!(node.store.table(TABLE).is_some_and(|table| !table.sstables().is_empty()));
}

pub fn entries() -> Vec<Vec<u8>> {
    pieces(Disk::forge_log)
}

pub fn commit_log(input: &[u8]) {
    start_on(Disk::forge_log, input);
}

pub fn components() -> Vec<Vec<u8>> {
    pieces(Disk::forge_sstables)
}

pub fn sstable(input: &[u8]) {
    start_on(Disk::forge_sstables, input);
}
