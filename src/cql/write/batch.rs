//! Batches: what may go together, and how updates of one partition become one mutation.

use std::rc::Rc;

use super::modification::{Modification, attributes};
use super::{Conditional, Write};
use crate::cql::expr::{Compiler, Context};
use crate::cql::syntax::{Batch, BatchKind};
use crate::cql::{Env, Plan, distinct, ensure, sorted_by, value};
use crate::model::{Bytes, CellState, Mutation, Partition, Result, Row, Table, WriteType};

const WARN_BYTES: usize = 5 << 10;
const FAIL_BYTES: usize = 50 << 10;
const WARN_UNLOGGED_PARTITIONS: usize = 10;

pub fn plan_batch(batch: &Batch, env: &mut Env) -> Result<Plan> {
    let mut context = Context::of(env);
    let modifications = batch.statements.iter().map(|statement| Modification::new(statement, env, &mut context));
    let modifications = modifications.collect::<Result<Vec<_>>>()?;
    let Some(first) = modifications.first() else { return Ok(Plan::Nothing) };
    let (timestamp, ttl) = attributes(&batch.using, &mut Compiler::new(env.schema, &first.table, context.clone()))?;
    let any = |test: fn(&Modification) -> bool| modifications.iter().any(test);
    let (conditional, counters) = (any(|each| each.guard.is_some()), any(|each| each.table.is_counter()));
    let others = any(|each| !each.table.is_counter());
    ensure!(ttl.is_none(), "Global TTL on the BATCH statement is not supported.");
    if timestamp.is_some() {
        ensure!(!conditional, "Cannot provide custom timestamp for conditional BATCH");
        ensure!(batch.kind != BatchKind::Counter, "Cannot provide custom timestamp for counter BATCH");
        ensure!(
            !any(|each| each.timestamp.is_some()),
            "Timestamp must be set either on BATCH or individual statements"
        );
        ensure!(!counters, "Cannot provide custom timestamp for a BATCH containing counters");
    }
    ensure!(batch.kind != BatchKind::Counter || !others, "Cannot include non-counter statement in a counter batch");
    ensure!(!counters || !others, "Counter and non-counter mutations cannot exist in the same batch");
    ensure!(batch.kind != BatchKind::Logged || !counters, "Cannot include a counter statement in a logged batch");
    if conditional {
        ensure!(
            modifications.iter().all(|each| each.table.id == first.table.id),
            "Batch with conditions cannot span multiple tables"
        );
        return Conditional::plan(modifications, true, context);
    }

    let keys = modifications
        .iter()
        .flat_map(|each| each.keys.iter().map(|key| Bytes::fused(each.table.keyspace.as_bytes(), &key.key)));
    let partitions = distinct(keys.collect()).len();
    let kind = match batch.kind {
        _ if counters => WriteType::Counter,
        _ if partitions < 2 => WriteType::Simple,
        BatchKind::Logged => WriteType::Batch,
        _ => WriteType::UnloggedBatch,
    };
    let write = Write { kind, modifications, timestamp: timestamp.unwrap_or(env.timestamp), context };
    advise(&write, batch.kind, partitions, env.warnings)?;
    Ok(Plan::Write(write))
}

/// Cassandra's warnings about batches that span partitions, and its limit on their size.
fn advise(write: &Write, kind: BatchKind, partitions: usize, warnings: &mut Vec<String>) -> Result<()> {
    let tables = |wanted: fn(&Table) -> bool| {
        let tables = write.modifications.iter().map(|each| &each.table).filter(|table| wanted(table));
        let mut names =
            sorted_by(tables.map(|table: &Rc<Table>| format!("{}.{}", table.keyspace, table.name)).collect(), |name| {
                name.as_str().into()
            });
        names.dedup();
        (!names.is_empty()).then(|| (if names.len() > 1 { "s" } else { "" }, names.join(", ")))
    };
    if kind == BatchKind::Logged
        && let Some((plural, names)) = tables(|table| table.params.gc_grace_seconds == 0)
    {
        warnings.push(format!(
            "Executing a LOGGED BATCH on table{plural} [{names}], configured with a gc_grace_seconds of 0. The \
             gc_grace_seconds is used to TTL batchlog entries, so setting gc_grace_seconds too low on tables involved in \
             an atomic batch might cause batchlog entries to expire before being replayed."
        ));
    }
    if partitions < 2 {
        return Ok(());
    }
    // An operation that must read first cannot be sized yet.
    let mutations = write.clone().mutations(&[]).unwrap_or_default();
    let rows = mutations.iter().flat_map(|each| each.update.rows.iter().chain(each.update.statics.as_deref()));
    let size: usize = rows.map(data_size).sum();
    ensure!(size <= FAIL_BYTES, "Batch too large");
    let (plural, names) = tables(|_| true).unwrap_or_default();
    if size > WARN_BYTES {
        let memory =
            |bytes: usize| if bytes < 1024 { format!("{bytes}B") } else { format!("{:.3}KiB", bytes as f64 / 1024.0) };
        let [size, threshold, excess] = [size, WARN_BYTES, size - WARN_BYTES].map(memory);
        warnings.push(format!(
            "Batch for [{names}] is of size {size}, exceeding specified threshold of {threshold} by {excess}."
        ));
    }
    if kind != BatchKind::Logged && partitions > WARN_UNLOGGED_PARTITIONS {
        warnings.push(format!(
            "Unlogged batch covering {partitions} partitions detected against table{plural} [{names}]. You should use a \
             logged batch for atomicity, or asynchronous writes for performance."
        ));
    }
    Ok(())
}

/// A row's size as Cassandra counts it in memory.
fn data_size(row: &Row) -> usize {
    let clustering: usize = value::clustering_components(&row.clustering).iter().map(Bytes::len).sum();
    let cells: usize = row.cells.iter().map(|cell| 20 + cell.value.len() + cell.path.values.len()).sum();
    clustering + if row.marker.is_some_and(|marker| marker.expiry.is_some()) { 32 } else { 20 } + cells
}

/// Joins the mutations of each partition. It goes in pairs, since each merge may walk all that is joined so far.
pub fn combined(mutations: Vec<Mutation>) -> Vec<Mutation> {
    let mut all = sorted_by(mutations, |each| Bytes::fused(each.table.0.as_bytes(), &each.update.key.key));
    loop {
        let (count, mut paired) = (all.len(), false);
        all.dedup_by(|later, kept| {
            paired = !paired && later.table == kept.table && later.update.key == kept.update.key;
            if paired {
                let empty = Partition::new(kept.update.key.clone());
                absorb(&mut kept.update, std::mem::replace(&mut later.update, empty));
            }
            paired
        });
        if all.len() == count {
            return all;
        }
    }
}

/// Merges two updates. Counter cells still hold increments here, which add up where shards would reconcile.
fn absorb(ours: &mut Partition, mut theirs: Partition) {
    let add_up = |ours: Option<&mut Row>, theirs: &mut Row| {
        if let Some(ours) = ours {
            ours.cells.extend(theirs.cells.extract_if(.., |cell| cell.state == CellState::Counter));
            super::operation::settle(ours);
        }
    };
    for row in &mut theirs.rows {
        let position = ours.rows.binary_search_by(|other| other.clustering.cmp(&row.clustering));
        add_up(position.ok().map(|position| &mut ours.rows[position]), row);
    }
    if let Some(statics) = &mut theirs.statics {
        add_up(ours.statics.as_deref_mut(), statics);
    }
    ours.merge(theirs);
}
