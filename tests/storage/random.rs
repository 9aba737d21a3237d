//! Seeded histories, held against the plain model.

use std::collections::BTreeMap;

use ringside::model::*;
use ringside::storage::*;

use crate::fixture::*;
use crate::oracle::{KEYS, ROWS, Visible, Write, expected, seen};

const CLASSES: [CompactionClass; 4] =
    [CompactionClass::SizeTiered, CompactionClass::Leveled, CompactionClass::TimeWindow, CompactionClass::Unified];

fn random_read(fixture: &Fixture, random: &mut Random) -> ReadCommand {
    let mut command = if random.chance(1, 2) { fixture.scan() } else { fixture.command(random.below(KEYS)) };
    let (cut, gap) = (random.below(ROWS), random.below(3));
    match random.below(3) {
        0 => command.slices = [rows(0..cut), rows(cut + 1 + gap..ROWS + 5)].into(),
        1 => command.slices = [Slice::prefix(clustering(cut))].into(),
        _ => {}
    }
    let per_partition_limit = if random.chance(1, 3) { 1 + random.below(3) } else { u32::MAX };
    ReadCommand { reversed: random.chance(1, 2), limit: 1 + random.below(12), per_partition_limit, ..command }
}

/// The rows of `visible` that a read asks for.
fn select(mut visible: Visible, command: &ReadCommand) -> Visible {
    visible.retain(|((key, row), _)| {
        let in_slices = row.is_some_and(|row| command.slices.iter().any(|slice| slice.contains(&clustering(row))));
        in_slices && !matches!(&command.target, ReadTarget::Key(wanted) if wanted != key)
    });
    visible.sort();
    if command.reversed {
        visible.reverse();
    }
    let mut counts = BTreeMap::new();
    visible.retain(|((key, _), _)| {
        *counts.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1) <= command.per_partition_limit
    });
    visible
}

/// Reads page by page, as a coordinator does.
fn page_through(replicas: &[&Store], mut command: ReadCommand) -> Visible {
    let mut visible = Visible::new();
    loop {
        let answers: Vec<_> = replicas.iter().map(|store| store.read(&command).unwrap().response).collect();
        let page = match &answers[..] {
            [only] => ReadResponse::clone(only),
            _ => command.reconcile(&answers.iter().map(|answer| &**answer).collect::<Vec<_>>()),
        };
        let rows = seen(&page.partitions, command.now);
        assert!(rows.iter().filter(|((_, row), _)| row.is_some()).count() as u32 <= command.limit);
        visible.extend(rows);
        if page.stopped_at.is_none() {
            return select(visible, &command);
        }
        assert_ne!(page.stopped_at, command.after, "a page must make progress");
        command.after = page.stopped_at;
    }
}

#[test]
fn storage_agrees_with_a_plain_model() {
    let (mut purged, mut replayed) = (0, 0);
    for seed in 0..60 {
        let random = &mut Random::new(seed, "storage", 0);
        let params = params(CLASSES[seed as usize % 4], &[("tombstone_compaction_interval", "60")]);
        let mut fixture = Fixture::new(TableParams { gc_grace_seconds: 20, ..params }, small(600 << random.below(6)));
        let (mut history, mut marked, mut synced) = (Vec::new(), 0, 0);
        for step in 0..800 {
            match random.below(100) {
                0..60 => {
                    // Out of order and often tied, but never older than a tombstone that may have been purged.
                    let timestamp = fixture.now.0 - i64::from(random.below(10));
                    let write = Write::random(random, timestamp, fixture.now);
                    fixture.apply(write.update());
                    history.push(write);
                }
                60..78 => drop(fixture.store.work(fixture.now)),
                78..84 => {
                    fixture.now.0 += i64::from(random.below(12));
                    fixture.store.check_compactions(fixture.now);
                }
                84..86 => fixture.store.flush(TABLE),
                86 => fixture.store.compact(TABLE, None),
                87..89 => {
                    let files = fixture.store.table(TABLE).map_or(&[][..], |table| table.sstables());
                    let some: Vec<u32> =
                        files.iter().map(|file| file.generation).filter(|_| random.chance(1, 2)).collect();
                    fixture.store.compact(TABLE, Some(&some));
                }
                89..92 => {
                    fixture.store.mark();
                    marked = history.len();
                }
                92..94 => {
                    fixture.store.sync();
                    (marked, synced) = (history.len(), history.len());
                }
                94 => {
                    let losses = [(Loss::None, history.len()), (Loss::Process, marked), (Loss::Power(step), synced)];
                    let (loss, safe) = *random.pick(&losses).unwrap();
                    let table = fixture.store.table(TABLE);
                    let unflushed: u32 = table.map_or(0, |table| table.memtables().map(|held| held.writes).sum());
                    history.truncate(safe.max(history.len() - unflushed as usize));
                    (marked, synced) = (history.len(), history.len());
                    fixture.restart(loss);
                }
                _ => {
                    let all = expected(&history, fixture.now);
                    let scanned = fixture.store.read(&fixture.scan()).unwrap().response;
                    assert_eq!(seen(&scanned.partitions, fixture.now), all, "seed {seed}, step {step}");
                    let command = random_read(&fixture, random);
                    assert_eq!(page_through(&[&fixture.store], command.clone()), select(all, &command), "seed {seed}");
                }
            }
            for event in fixture.store.events() {
                match event {
                    StorageEvent::Compacted { purged: count, .. } => purged += count,
                    StorageEvent::Replayed { mutations, .. } => replayed += mutations,
                    _ => {}
                }
            }
        }
        fixture.settle();
    }
    assert!(purged > 1000 && replayed > 1000, "{purged} purged, {replayed} replayed");
}

#[test]
fn replicas_that_each_missed_writes_reconcile_and_repair() {
    for seed in 0..60 {
        let random = &mut Random::new(seed, "replicas", 0);
        let mut replicas = [(); 3].map(|()| Fixture::new(TableParams::default(), small(4000)));
        let (start, mut history) = (replicas[0].now, Vec::new());
        for _ in 0..300 {
            let timestamp = random.below(60).into();
            let write = Write::random(random, timestamp, start);
            let takers = 1 + random.below(7);
            for (_, replica) in replicas.iter_mut().enumerate().filter(|(index, _)| takers >> index & 1 == 1) {
                replica.apply(write.update());
                replica.store.work(start);
            }
            history.push(write);
        }
        replicas.iter_mut().for_each(|replica| replica.now.0 += 25);
        let all = expected(&history, replicas[0].now);
        for _ in 0..10 {
            let command = random_read(&replicas[0], random);
            let stores = replicas.each_ref().map(|replica| &replica.store);
            assert_eq!(page_through(&stores, command.clone()), select(all.clone(), &command), "seed {seed}");
        }

        let command = replicas[0].scan();
        let answers = replicas.each_ref().map(|replica| replica.store.read(&command).unwrap().response);
        let merged = command.reconcile(&answers.each_ref().map(|answer| &**answer));
        for (replica, answer) in replicas.iter_mut().zip(&answers) {
            command.repairs(&merged, answer).into_iter().for_each(|repair| replica.apply(repair.update));
            let repaired = replica.store.read(&command).unwrap().response;
            assert_eq!(digest(&repaired), digest(&merged), "seed {seed}");
            assert_eq!(command.repairs(&merged, &repaired), []);
        }
    }
}

#[test]
fn the_order_of_writes_makes_no_difference() {
    for seed in 0..200 {
        let random = &mut Random::new(seed, "order", 0);
        let write = |random: &mut Random| {
            let (timestamp, at) = (random.below(6).into(), Second(random.below(2).into()));
            Partition { key: key(0), ..Write::random(random, timestamp, at).update() }
        };
        let updates: Vec<Partition> = (0..40).map(|_| write(random)).collect();
        let fold = |updates: &mut dyn Iterator<Item = &Partition>| {
            let mut merged = Partition::new(key(0));
            updates.for_each(|update| merged.merge(update.clone()));
            merged
        };
        let halves = [fold(&mut updates[..20].iter()), fold(&mut updates[20..].iter())];
        assert_eq!(fold(&mut updates.iter()), fold(&mut updates.iter().rev()), "seed {seed}");
        assert_eq!(fold(&mut updates.iter()), fold(&mut halves.iter()), "seed {seed}");
    }
}
