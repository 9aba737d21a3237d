//! What survives a crash, and what damage does.

use ringside::model::*;
use ringside::storage::*;

use crate::fixture::*;

#[test]
fn each_kind_of_stop_loses_its_own_tail() {
    for (loss, survivors) in [(Loss::None, 3), (Loss::Process, 2), (Loss::Power(1), 1), (Loss::Power(2), 1)] {
        let mut fixture = Fixture::default();
        fixture.put(1, 0, 1);
        fixture.store.sync();
        assert!(!fixture.store.needs_sync());
        fixture.put(2, 0, 1);
        fixture.store.mark();
        assert!(fixture.store.needs_sync() && !fixture.store.needs_mark());
        fixture.put(3, 0, 1);
        fixture.restart(loss);
        assert_eq!(fixture.live_rows(), survivors);
        let Some(StorageEvent::Replayed { mutations, lost_bytes }) = fixture.store.events().next() else { panic!() };
        assert_eq!((mutations, lost_bytes > 0), (survivors, loss != Loss::None));
    }
}

#[test]
fn truncated_and_flushed_writes_are_not_replayed() {
    let mut fixture = Fixture::default();
    fixture.put(1, 0, 1);
    fixture.store.truncate(TABLE);
    fixture.put(2, 0, 1);
    fixture.flush();
    fixture.put(3, 0, 1);
    fixture.restart(Loss::None);
    assert_eq!(fixture.store.events().next(), Some(StorageEvent::Replayed { mutations: 1, lost_bytes: 0 }));
    assert_eq!((fixture.read(1).live_rows, fixture.live_rows()), (0, 2));
}

#[test]
fn an_idle_table_pins_the_log_until_it_is_over_its_cap() {
    let mut fixture = Fixture::new(TableParams::default(), small(8192));
    fixture.store.apply(&Mutation { table: OTHER, update: insert(1, 0, 1, None) }).unwrap();
    for id in 0..100 {
        fixture.put(id, 0, 1);
        fixture.settle();
    }
    assert!(fixture.store.segments()[0].dirty_tables().eq([OTHER]));
    assert_eq!(fixture.store.segments()[0].id, 1);
    fixture.store.flush(OTHER);
    fixture.flush();
    assert_eq!(fixture.store.segments().len(), 1);

    fixture.store.set_config(StoreConfig { commitlog_segment_bytes: Some(4096), ..small(8192) });
    fixture.store.apply(&Mutation { table: OTHER, update: insert(1, 0, 1, None) }).unwrap();
    (0..300).for_each(|id| fixture.put(id, 0, 1));
    let forced = StorageEvent::FlushStarted { table: OTHER, generation: 2, reason: FlushReason::CommitLogDirty };
    assert!(fixture.store.events().any(|event| event == forced));
}

#[test]
fn oversized_and_unknown_writes_are_refused() {
    let mut fixture =
        Fixture::new(TableParams::default(), StoreConfig { commitlog_segment_bytes: Some(1024), ..small(8192) });
    let mut update = insert(1, 0, 1, None);
    assert!(fixture.store.apply(&Mutation { table: TableId(uuid::Uuid::nil()), update: update.clone() }).is_err());
    update.rows[0].cells[0].value = vec![0; 512].into();
    assert!(fixture.store.apply(&Mutation { table: TABLE, update }).unwrap_err().message.contains("oversized"));
    assert_eq!((fixture.live_rows(), fixture.store.needs_sync()), (0, false));
}

#[test]
fn hints_outlive_a_kill_and_only_synced_ones_a_power_cut() {
    let hint = |id: u32| Hint {
        mutation: Mutation { table: TABLE, update: insert(id, 0, 1, None) },
        created: Timestamp(i64::from(id) * 1_000_000),
        gc_grace_seconds: 60,
    };
    for (loss, kept) in [(Loss::Process, 300), (Loss::Power(9), 200)] {
        let (mut fixture, target) = (Fixture::default(), NodeId(3));
        (0..200).for_each(|id| fixture.store.add_hint(target, &hint(id)));
        fixture.store.sync();
        (200..300).for_each(|id| fixture.store.add_hint(target, &hint(id)));
        fixture.store.drop_hints(target, 70);
        fixture.restart(loss);
        fixture.store.add_hint(target, &hint(kept));
        assert_eq!(fixture.store.oldest_hint(target), Some(Second(70)));
        assert_eq!(fixture.store.hint_page(target, 1000), (70..=kept).map(hint).collect::<Vec<_>>());
        fixture.store.drop_hints(target, fixture.store.hint_count(target));
        assert_eq!(fixture.store.hint_targets(), []);
    }
}

#[test]
fn a_flipped_byte_fails_one_chunk_until_a_scrub() {
    for seed in 0..20 {
        let mut fixture = Fixture::default();
        (0..2000).for_each(|id| fixture.put(id, 0, id.into()));
        fixture.flush();
        fixture.store.corrupt(TABLE, None, seed).unwrap();
        fixture.restart(Loss::None);
        let failed = (0..2000).filter(|id| fixture.store.read(&fixture.command(*id)).is_err()).count() as u32;
        assert!((1..600).contains(&failed), "{failed}");
        assert!(fixture.store.read(&fixture.scan()).unwrap_err().message.contains("nb-1-big-Data.db"));
        fixture.compact(None);
        assert!(
            fixture.store.events().any(|event| event == StorageEvent::CompactionFailed { table: TABLE, generation: 1 })
        );
        fixture.store.scrub(TABLE);
        fixture.settle();
        assert_eq!(fixture.live_rows(), 2000 - failed);
    }
}

#[test]
fn restoring_a_snapshot_does_not_undo_a_delete() {
    let mut fixture = Fixture::default();
    fixture.put(1, 0, 1);
    fixture.store.snapshot("keep", TABLE).unwrap();
    assert!(fixture.store.snapshot("keep", TABLE).is_err() && fixture.store.restore("other", TABLE).is_err());
    fixture.apply(delete_row(1, 0, 2, fixture.now));
    fixture.store.restore("keep", TABLE).unwrap();
    assert_eq!(fixture.live_rows(), 0);
    fixture.store.truncate(TABLE);
    fixture.restart(Loss::Power(0));
    fixture.store.restore("keep", TABLE).unwrap();
    assert_eq!(fixture.live_rows(), 1);
}

#[test]
fn a_stream_carries_its_ranges_and_cleanup_removes_them() {
    let (mut source, mut target) = (Fixture::new(TableParams::default(), small(8192)), Fixture::default());
    for id in 0..200 {
        source.put(id, 0, 1);
        source.store.work(source.now);
    }
    let moving = TokenRange { start: Token(1 << 62), end: Token(-1 << 62) };
    let moved: Vec<u32> = (0..200).filter(|id| moving.contains(key(*id).token)).collect();
    source.apply(delete_row(moved[0], 0, 2, source.now));
    let mut export = source.store.export(TABLE, &[moving, moving]);
    source.put(moved[1], 1, 3);
    let mut chunks: Vec<Chunk> = std::iter::from_fn(|| export.next_chunk(500).unwrap()).collect();
    assert_eq!(chunks.iter().map(|chunk| chunk.partitions as usize).sum::<usize>(), moved.len());
    target.store.import(TABLE, &chunks).unwrap();
    target.restart(Loss::Power(0));
    assert_eq!((target.live_rows() as usize, target.read(moved[0]).tombstones), (moved.len() - 1, 1));

    chunks[1].bytes = chunks[1].bytes.slice(1..);
    assert!(target.store.import(TABLE, &chunks).is_err());
    assert_eq!(target.files().len(), 1);

    source.store.cleanup(TABLE, &[TokenRange { start: moving.end, end: moving.start }]);
    source.settle();
    assert_eq!(source.live_rows() as usize, 200 - moved.len());
}

#[test]
fn a_clone_taken_in_mid_compaction_goes_its_own_way() {
    let mut fixture = Fixture::new(TableParams::default(), small(4096));
    let mut written = 0;
    while fixture.store.compaction().is_none_or(|running| running.progress() == 0.0) {
        fixture.put(written, 0, 1);
        fixture.store.work(fixture.now);
        written += 1;
    }
    let earlier = fixture.store.clone();
    (written..500).for_each(|id| fixture.put(id, 0, 1));
    fixture.settle();
    assert_eq!(fixture.live_rows(), 500);
    fixture.store = earlier;
    fixture.settle();
    assert_eq!(fixture.live_rows(), written);
}
