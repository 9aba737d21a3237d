//! The strategies, and the rules for forgetting tombstones.

use ringside::model::*;

use crate::fixture::*;

#[test]
fn size_tiered_waits_for_four_files() {
    let mut fixture = Fixture::default();
    let counts = [1, 2, 3, 4].map(|id| {
        fixture.put(id, 0, 1);
        fixture.flush();
        fixture.files().len()
    });
    assert_eq!((counts, fixture.files()[0].name()), ([1, 2, 3, 1], "nb-5-big".into()));
}

#[test]
fn a_tombstone_stays_while_what_it_hides_is_in_another_file() {
    let mut fixture = Fixture::default();
    fixture.store.set_auto_compaction(TABLE, false);
    fixture.put(1, 0, 1);
    fixture.flush();
    fixture.apply(delete_row(1, 0, 2, fixture.now));
    fixture.flush();
    fixture.skip(11 * DAY);
    fixture.compact(Some(&[2]));
    assert_eq!(
        (fixture.files()[0].generation, fixture.files()[0].statistics.tombstones, fixture.live_rows()),
        (3, 1, 0)
    );
    fixture.compact(None);
    assert!(fixture.files().is_empty());
}

#[test]
fn a_file_of_tombstones_is_rewritten_the_second_their_grace_ends() {
    let mut fixture = Fixture::default();
    fixture.put(2, 0, 1);
    fixture.apply(delete_row(1, 0, 2, fixture.now));
    fixture.flush();
    fixture.skip(10 * DAY);
    fixture.compact(None);
    assert_eq!(fixture.files()[0].statistics.tombstones, 1);
    fixture.skip(DAY);
    assert_eq!((fixture.files()[0].statistics.tombstones, fixture.store.next_check(fixture.now)), (0, None));
}

#[test]
fn time_windows_never_mix_and_expire_whole_unless_one_row_blocks_them() {
    for (immortal, left) in [(false, 0), (true, 3)] {
        let params = params(CompactionClass::TimeWindow, &[("compaction_window_unit", "HOURS")]);
        let mut fixture = Fixture::new(TableParams { gc_grace_seconds: 0, ..params }, small(1 << 20));
        for step in 0..7 {
            let expiry = Some(Expiry { at: Second(fixture.now.0 + DAY), ttl_seconds: DAY as u32 });
            fixture.apply(insert(1, step, fixture.now.0 * 1_000_000, expiry.filter(|_| !immortal || step > 0)));
            fixture.flush();
            fixture.skip(1200);
        }
        let rows: Vec<u32> = fixture.files().iter().map(|file| file.statistics.rows).collect();
        assert_eq!(rows, [1, 3, 3]);
        fixture.skip(2 * DAY);
        assert_eq!(fixture.files().len(), left);
    }
}

/// Write, read and space amplification after many overwrites.
fn churn(class: CompactionClass, options: &[(&str, &str)], check: fn(&Fixture)) -> [f64; 3] {
    let mut fixture = Fixture::new(params(class, options), small(8192));
    let mut random = Random::new(1, "churn", 0);
    for timestamp in 0..12_000 {
        fixture.put(random.below(3000), 0, timestamp);
        fixture.settle();
        if timestamp % 100 == 99 {
            check(&fixture);
            (0..50).for_each(|_| fixture.store.count_read(TABLE, &fixture.read(random.below(3000))));
        }
    }
    let table = fixture.store.table(TABLE).unwrap();
    let (write, read) = (table.counters.write_amplification(), table.counters.read_amplification());
    [write, read, table.space_amplification(fixture.now)].map(Option::unwrap)
}

#[test]
fn leveling_trades_writes_for_reads_and_space() {
    let no_overlap_within_a_level = |fixture: &Fixture| {
        for (index, file) in fixture.files().iter().enumerate().filter(|(_, file)| file.level() > 0) {
            assert!(
                fixture.files()[..index].iter().all(|other| other.level() != file.level() || !other.overlaps(file))
            );
        }
    };
    let few_files = |fixture: &Fixture| assert!(fixture.files().len() < 64);
    let pairs = [
        (
            churn(CompactionClass::SizeTiered, &[], few_files),
            churn(CompactionClass::Leveled, &[], no_overlap_within_a_level),
        ),
        (
            churn(CompactionClass::Unified, &[], few_files),
            churn(CompactionClass::Unified, &[("scaling_parameters", "L10")], few_files),
        ),
    ];
    for (tiered, leveled) in pairs {
        assert!(leveled[0] > tiered[0] && leveled[1] < tiered[1] && leveled[2] < tiered[2], "{tiered:?} {leveled:?}");
    }
}

#[test]
fn chunks_are_compressed_unless_the_table_says_not_to() {
    let ratio = |enabled: &str| {
        let compression = [("enabled".to_string(), enabled.to_string())].into();
        let mut fixture = Fixture::new(TableParams { compression, ..TableParams::default() }, small(1 << 20));
        (0..2000).for_each(|row| fixture.put(1, row, 1));
        fixture.flush();
        let (stored, plain) = fixture.files()[0].data_bytes();
        stored as f64 / plain as f64
    };
    assert!(ratio("true") < 0.6 && ratio("false") > 1.0);
}
