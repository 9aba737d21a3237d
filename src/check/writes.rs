//! Holds every read against the writes that were acknowledged before it began, and every write against the disks.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::calls::{Call, Incident, Seen, Timeline, Written};
use super::visible::{covered, loses_to, merged, surviving, visible, within};
use super::{Anomaly, Cause, Kind};
use crate::model::{
    Consistency, DecoratedKey, Partition, ReadTarget, Schema, Second, Slice, Span, Table, TableId, Time, Token,
    TokenRange,
};
use crate::sim::{Machine, World};
use crate::storage::Store;

/// So few partitions are looked up one by one, and more by reading every file.
const FEW_KEYS: usize = 128;

type Write<'a> = (&'a Call, &'a Written);

/// The acknowledged writes to one partition so far, and what they come to.
struct Expected<'a> {
    partition: Partition,
    writes: Vec<Write<'a>>,
}

struct Judge<'a> {
    timeline: &'a Timeline,
    schema: &'a Schema,
    expected: BTreeMap<TableId, BTreeMap<DecoratedKey, Expected<'a>>>,
    /// When a delete was first sent to each partition, whether or not it succeeded.
    first_delete: BTreeMap<(TableId, DecoratedKey), Time>,
    anomalies: Vec<Anomaly>,
}

pub(super) fn judge(timeline: &Timeline, world: &World) -> Vec<Anomaly> {
    let mut judge = Judge {
        timeline,
        schema: world.schema(),
        expected: BTreeMap::new(),
        first_delete: BTreeMap::new(),
        anomalies: Vec::new(),
    };
    let mut by_end: Vec<&Call> = timeline.calls.iter().filter(|call| call.succeeded()).collect();
    by_end.sort_by_key(|call| call.end);
    let mut by_end = by_end.into_iter().peekable();
    for call in &timeline.calls {
        while let Some(earlier) = by_end.next_if(|earlier| earlier.end <= call.start) {
            judge.acknowledge(earlier);
        }
        for written in call.writes.iter().filter(|written| deletes(&written.mutation.update)) {
            judge
                .first_delete
                .entry((written.mutation.table, written.mutation.update.key.clone()))
                .or_insert(call.start);
        }
        if call.succeeded() {
            // The read of a conditional write is judged with the rest of Paxos.
            let is_query = call.writes.is_empty() && call.rounds.iter().all(|round| round.conditional.is_none());
            call.reads.iter().filter(|_| is_query).for_each(|seen| judge.read(call, seen));
            call.writes[call.acknowledged..].iter().for_each(|written| judge.overtaken(call, written));
        }
    }
    by_end.for_each(|call| judge.acknowledge(call));
    judge.audit(world);
    judge.anomalies
}

/// Whether an update takes anything away, now or by a TTL.
pub(super) fn deletes(update: &Partition) -> bool {
    let mut rows = update.rows.iter().chain(update.statics.as_deref());
    update.deletion.is_some()
        || !update.range_tombstones.is_empty()
        || rows.any(|row| {
            row.deletion.is_some()
                || !row.collection_deletions.is_empty()
                || row.cells.iter().any(|cell| !cell.is_live(Second(i64::MAX)))
        })
}

/// The writes that would change what is visible in `held`, if it had them.
fn missing<'a>(
    held: &Partition,
    expected: &Expected<'a>,
    slices: &[Slice],
    table: &Table,
    now: Second,
) -> Vec<Write<'a>> {
    let shown = visible(held, now);
    let changes = |update: &Partition| visible(&merged(held, surviving(within(update, slices), table)), now) != shown;
    if !changes(&expected.partition) {
        return Vec::new();
    }
    expected.writes.iter().copied().filter(|(_, written)| changes(&written.mutation.update)).collect()
}

impl<'a> Judge<'a> {
    fn acknowledge(&mut self, call: &'a Call) {
        for written in &call.writes[call.acknowledged..] {
            let (update, keys) = (&written.mutation.update, self.expected.entry(written.mutation.table).or_default());
            let expected = keys
                .entry(update.key.clone())
                .or_insert_with(|| Expected { partition: Partition::new(update.key.clone()), writes: Vec::new() });
            expected.partition.merge(update.clone());
            expected.writes.push((call, written));
        }
    }

    fn is_truncated(&self, (call, written): Write, until: Time) -> bool {
        self.timeline
            .between(call.start, until)
            .any(|(_, incident)| incident == Incident::Truncation(written.mutation.table))
    }

    /// Whether a tombstone sent to the partition may have been forgotten by `until`.
    fn may_be_purged(&self, written: &Written, gc_grace_seconds: u32, until: Time) -> bool {
        let deleted = self.first_delete.get(&(written.mutation.table, written.mutation.update.key.clone()));
        deleted.is_some_and(|&deleted| self.timeline.elapsed(deleted, until) >= Span::seconds(gc_grace_seconds.into()))
    }

    fn read(&mut self, reader: &Call, seen: &Seen) {
        let Seen { command, response, .. } = seen;
        // An index or a limit for each partition leaves out rows without saying which.
        let Some(keys) = self
            .expected
            .get(&command.table.id)
            .filter(|_| command.lookup.is_none() && command.per_partition_limit == u32::MAX)
        else {
            return;
        };
        let in_target: Vec<(&DecoratedKey, &Expected)> = match &command.target {
            ReadTarget::Key(key) => keys.get_key_value(key).into_iter().collect(),
            ReadTarget::Range(range) => {
                let first = keys
                    .range(DecoratedKey { token: range.start, key: Default::default() }..)
                    .skip_while(|(key, _)| key.token == range.start);
                first
                    .take_while(|(key, _)| {
                        key.token <= range.end && response.stopped_at.as_ref().is_none_or(|stop| **key <= stop.key)
                    })
                    .collect()
            }
        };
        // A replica may have dropped a column before the coordinator heard of that.
        let table = self.schema.table_by_id(command.table.id).unwrap_or(&command.table);
        for (key, expected) in in_target {
            let Some(slices) = covered(command, response.stopped_at.as_ref(), key) else { continue };
            let held = response
                .partition(key)
                .map_or_else(|| Partition::new(key.clone()), |partition| within(partition, &slices));
            let mut missed = missing(&held, expected, &slices, table, command.now);
            missed.retain(|&write| !self.is_truncated(write, reader.end));
            let findings = missed.into_iter().map(|write @ (writer, written)| {
                let gc_grace = command.table.params.gc_grace_seconds;
                let is_old_delete = deletes(&written.mutation.update)
                    && self.timeline.elapsed(writer.start, reader.end) >= Span::seconds(gc_grace.into());
                let (kind, cause) = match self.timeline.reason_for_miss(write, (reader, seen)) {
                    _ if is_old_delete => (Kind::Resurrected, Cause::TombstonePurged),
                    Cause::Broken if self.may_be_purged(written, gc_grace, reader.end) => {
                        (Kind::StaleRead, Cause::TombstonePurged)
                    }
                    cause => (Kind::StaleRead, cause),
                };
                Anomaly { kind, subject: reader.mention(), other: Some(writer.mention()), cause }
            });
            // The latest write missed, unless an earlier one breaks a guarantee.
            self.anomalies.extend(findings.max_by_key(|anomaly| anomaly.cause == Cause::Broken));
        }
    }

    /// Finds a write that loses, by its timestamp, to one that had finished before it began.
    fn overtaken(&mut self, call: &Call, written: &Written) {
        let update = &written.mutation.update;
        let expected = self.expected.get(&written.mutation.table).and_then(|keys| keys.get(&update.key));
        let (Some(expected), Some((_, stamp))) = (expected, update.timestamp_range()) else { return };
        let whole = update.deletion.is_some() || !update.range_tombstones.is_empty();
        let slices: Vec<Slice> = if whole {
            vec![Slice::all()]
        } else {
            update.rows.iter().map(|row| Slice::prefix(row.clustering.clone())).collect()
        };
        if within(&expected.partition, &slices).timestamp_range().is_none_or(|(_, newest)| newest < stamp) {
            return;
        }
        let beats = |&&earlier: &&Write| {
            loses_to(update, &within(&earlier.1.mutation.update, &slices)) && !self.is_truncated(earlier, call.end)
        };
        if let Some((winner, theirs)) = expected.writes.iter().rev().find(beats) {
            let ahead =
                theirs.mutation.update.timestamp_range().map_or(0, |(_, newest)| newest.0.saturating_sub(stamp.0));
            let cause = Cause::OlderTimestamp(Span(ahead));
            self.anomalies.push(Anomaly {
                kind: Kind::LostWrite,
                subject: call.mention(),
                other: Some(winner.mention()),
                cause,
            });
        }
    }

    /// Finds the acknowledged writes that are on no machine, as data or as a hint.
    fn audit(&mut self, world: &World) {
        let (now, time) = (world.now().wall.second(), world.time());
        let stores: Vec<Store> = world.machines().filter_map(|machine| store_of(machine, now)).collect();
        for (&id, keys) in &self.expected {
            let only = |key: &DecoratedKey| TokenRange { start: Token(key.token.0.saturating_sub(1)), end: key.token };
            let ranges = if keys.len() > FEW_KEYS { vec![TokenRange::ALL] } else { keys.keys().map(only).collect() };
            let held = everything_held(&stores, id, &ranges);
            let (Some(table), Some(mut held)) = (self.schema.table_by_id(id), held) else {
                continue;
            };
            for (key, expected) in keys {
                let held = held.remove(key).unwrap_or_else(|| Partition::new(key.clone()));
                let lost = missing(&held, expected, &[Slice::all()], table, now).into_iter().filter(|&write| {
                    !self.is_truncated(write, time) && !self.may_be_purged(write.1, table.params.gc_grace_seconds, time)
                });
                let findings = lost.map(|(call, written)| {
                    let moved = self
                        .schema
                        .keyspace(&table.keyspace)
                        .is_some_and(|keyspace| keyspace.replication != written.plan.keyspace.replication);
                    let cause = (self.timeline.reason_for_loss(call, written, time))
                        .or((written.plan.consistency == Consistency::Any).then_some(Cause::OnlyHinted))
                        .or(moved.then_some(Cause::ReplicationChanged))
                        .or_else(|| self.timeline.ghost(call, &written.plan))
                        .or_else(|| self.timeline.unheard_change(call.start, time));
                    Anomaly {
                        kind: Kind::LostWrite,
                        subject: call.mention(),
                        other: None,
                        cause: cause.unwrap_or(self.timeline.no_excuse()),
                    }
                });
                let worst = findings.max_by_key(|anomaly| anomaly.cause == Cause::Broken);
                self.anomalies.extend(worst);
            }
        }
    }
}

/// For a halted machine, the store as it would be after a restart.
fn store_of(machine: &Machine, now: Second) -> Option<Store> {
    let reopened = || {
        machine.drive().map(|drive| {
            Store::open(drive.disk.clone(), Rc::clone(&drive.system.schema), machine.config.store.clone(), now)
        })
    };
    machine.node().map(|node| node.store().clone()).or_else(reopened)
}

/// All copies of a table merged, or `None` if some cannot be read.
fn everything_held(
    stores: &[Store],
    table: TableId,
    ranges: &[TokenRange],
) -> Option<BTreeMap<DecoratedKey, Partition>> {
    let mut held: BTreeMap<DecoratedKey, Partition> = BTreeMap::new();
    let mut add = |partition: Partition| {
        held.entry(partition.key.clone()).or_insert_with(|| Partition::new(partition.key.clone())).merge(partition)
    };
    for store in stores {
        let mut export = store.export(table, ranges);
        while let Some(partition) = export.next_partition().ok()? {
            add(partition);
        }
        let hints = store.hint_targets().into_iter().flat_map(|target| store.hint_page(target, u32::MAX));
        hints.filter(|hint| hint.mutation.table == table).for_each(|hint| add(hint.mutation.update));
    }
    Some(held)
}
