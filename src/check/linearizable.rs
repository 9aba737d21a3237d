//! Looks for one order of a partition's conditional writes and SERIAL reads that respects real time and gives every
//! client the answer that it got (Wing and Gong's search, remembering the states already tried).
//!
//! A statement that failed after proposing may have taken effect at any later time, or never.

use std::collections::{BTreeMap, BTreeSet};

use super::calls::{Call, Incident, NEVER, Seen, Timeline};
use super::visible::{Item, covered, merged, visible, within};
use super::writes::deletes;
use super::{Anomaly, Cause, Kind, Report};
use crate::cql::{Conditional, Rows};
use crate::model::{
    DecoratedKey, Partition, ReadCommand, ReadResponse, ReadTarget, Second, Span, TableId, Time, Timestamp,
};
use crate::sim::Product;

/// States tried for one partition before giving up.
const MAX_STATES: usize = 200_000;

#[derive(Clone, Copy)]
enum Effect<'a> {
    /// With what the client was told, if it knows.
    Conditional(&'a Conditional, Option<&'a Rows>),
    Read(&'a Seen),
}

#[derive(Clone, Copy)]
struct Step<'a> {
    call: &'a Call,
    end: Time,
    effect: Effect<'a>,
}

impl Step<'_> {
    /// The state after this step, if the step is possible in `state`.
    fn apply(&self, state: &Partition) -> Option<Partition> {
        match self.effect {
            Effect::Read(Seen { command, response, .. }) => {
                let slices = covered(command, response.stopped_at.as_ref(), &state.key).unwrap_or_default();
                let shown = |partition: &Partition| visible(&within(partition, &slices), command.now);
                (response.partitions.first().map_or(Vec::new(), shown) == shown(state)).then(|| state.clone())
            }
            Effect::Conditional(conditional, told) => {
                let current =
                    ReadResponse { partitions: vec![within(state, &conditional.read().slices)], stopped_at: None };
                // Two above, because overwriting a collection deletes at one below.
                let stamp = Timestamp(state.timestamp_range().map_or(0, |(_, newest)| newest.0).saturating_add(2));
                let (update, rows) = conditional.evaluate(&current, stamp).ok()?;
                let possible = told.map_or(update.is_some(), |told| *told == rows);
                possible.then(|| update.map_or_else(|| state.clone(), |mutation| merged(state, mutation.update)))
            }
        }
    }
}

enum Finding<'a> {
    Linearizable,
    /// With the statement that the best order could not get past.
    Impossible(&'a Call),
    Undecided,
}

/// `steps` are in the order in which they began.
fn search<'a>(steps: &[Step<'a>], initial: Partition) -> Finding<'a> {
    // A point in the search: every step before `next` is done but for those in `skipped`.
    type Point = (usize, Vec<usize>);
    let mut tried: BTreeSet<(Point, Vec<Item>)> = BTreeSet::new();
    let mut stack: Vec<(Point, Partition)> = vec![((0, Vec::new()), initial)];
    let mut furthest = 0;
    while let Some(((next, skipped), state)) = stack.pop() {
        let open = || skipped.iter().copied().chain(next..steps.len());
        let Some(due) = open().find(|&index| steps[index].end < NEVER) else { return Finding::Linearizable };
        furthest = furthest.max(due);
        let deadline = open()
            .take_while(|&index| steps[index].call.start < steps[due].end)
            .map(|index| steps[index].end)
            .min()
            .unwrap_or(NEVER);
        let mut candidates: Vec<usize> = open().take_while(|&index| steps[index].call.start < deadline).collect();
        // The last pushed is tried first: what is certain to have happened, in the order in which it ended.
        candidates.sort_by_key(|&index| std::cmp::Reverse(steps[index].end));
        for index in candidates {
            let Some(after) = steps[index].apply(&state) else { continue };
            let point = (
                next.max(index + 1),
                skipped.iter().copied().chain(next..index).filter(|&other| other != index).collect(),
            );
            if tried.insert((Point::clone(&point), visible(&after, Second(i64::MIN)))) {
                stack.push((point, after));
            }
        }
        if tried.len() > MAX_STATES {
            return Finding::Undecided;
        }
    }
    Finding::Impossible(steps[furthest].call)
}

fn steps_of(call: &Call) -> impl Iterator<Item = (ReadCommand, Step<'_>)> {
    let told = call
        .outcome
        .as_ref()
        .and_then(|outcome| if let Ok(Product::Rows(rows)) = &outcome.result { Some(rows) } else { None });
    let known = told.filter(|_| !call.forgiven);
    call.rounds.iter().enumerate().filter_map(move |(index, round)| {
        let told = known.filter(|_| index + 1 == call.rounds.len());
        let end = if told.is_some() { call.end } else { NEVER };
        match &round.conditional {
            Some(conditional) => (told.is_some() || round.proposed)
                .then(|| (conditional.read(), Step { call, end, effect: Effect::Conditional(conditional, told) })),
            None => {
                let seen = call.reads.last().filter(|seen| {
                    told.is_some() && seen.command.lookup.is_none() && seen.command.per_partition_limit == u32::MAX
                })?;
                Some((ReadCommand::clone(&seen.command), Step { call, end, effect: Effect::Read(seen) }))
            }
        }
    })
}

/// All that was done to one partition that Paxos was used on.
#[derive(Default)]
struct Register<'a> {
    steps: Vec<Step<'a>>,
    gc_grace_seconds: u32,
    /// Its plain writes: those that set it up before the first step, merged, and whether there were any at all.
    initial: Option<Partition>,
    has_plain_writes: bool,
}

pub(super) fn judge(timeline: &Timeline, report: &mut Report) {
    let mut registers: BTreeMap<(TableId, DecoratedKey), Register> = BTreeMap::new();
    for (command, step) in timeline.calls.iter().flat_map(steps_of) {
        if let ReadTarget::Key(key) = command.target {
            let register = registers.entry((command.table.id, key)).or_default();
            register.gc_grace_seconds = command.table.params.gc_grace_seconds;
            register.steps.push(step);
        }
    }
    for call in timeline.calls.iter().filter(|call| call.rounds.is_empty()) {
        for mutation in call.writes.iter().map(|written| &written.mutation) {
            let Some(register) = registers.get_mut(&(mutation.table, mutation.update.key.clone())) else { continue };
            register.has_plain_writes = true;
            if call.end <= register.steps[0].call.start {
                register.initial = Some(
                    register
                        .initial
                        .as_ref()
                        .map_or_else(|| mutation.update.clone(), |initial| merged(initial, mutation.update.clone())),
                );
            }
        }
    }
    for ((table, key), register) in registers {
        // A partition that was only read, or whose table was emptied, has no order to find.
        let is_written = register.steps.iter().any(|step| matches!(step.effect, Effect::Conditional(..)));
        if !is_written || timeline.incidents.iter().any(|(_, incident)| *incident == Incident::Truncation(table)) {
            continue;
        }
        match search(&register.steps, register.initial.clone().unwrap_or_else(|| Partition::new(key))) {
            Finding::Linearizable => {}
            Finding::Undecided => report.undecided += 1,
            Finding::Impossible(call) => {
                let cause = register.reason(timeline).unwrap_or(Cause::Broken);
                report.anomalies.push(Anomaly {
                    kind: Kind::NotLinearizable,
                    subject: call.mention(),
                    other: None,
                    cause,
                });
            }
        }
    }
}

impl Register<'_> {
    fn reason(&self, timeline: &Timeline) -> Option<Cause> {
        let calls = || self.steps.iter().map(|step| step.call);
        let (start, end) = (calls().next()?.start, calls().map(|call| call.end).filter(|end| *end < NEVER).max()?);
        let plans: Vec<_> = calls().flat_map(|call| &call.reads).map(|seen| &seen.plan).collect();
        let serials: Vec<_> = calls().flat_map(|call| &call.rounds).map(|round| round.serial).collect();
        let is_one_place = plans.windows(2).all(|pair| pair[0].datacenter == pair[1].datacenter)
            && serials.iter().all(|serial| serial.is_local());
        let writes = || calls().flat_map(|call| call.writes.iter().map(move |written| (call, written)));
        let grace = Span::seconds(self.gc_grace_seconds.into());
        let purged = writes()
            .any(|(call, written)| deletes(&written.mutation.update) && timeline.elapsed(call.start, end) >= grace);
        let unsafe_halt = |(time, incident)| match incident {
            // The commit may have been another statement's to finish, so any replica's recent write counts.
            Incident::Halt(node, how, window) if window > Span::ZERO => {
                let mut applied =
                    timeline.calls.iter().filter(|call| !call.rounds.is_empty()).flat_map(|call| &call.applied);
                applied
                    .any(|&(other, at)| other == node && at <= time && time - at <= window)
                    .then_some(Cause::UnsyncedLog(node, how, time))
            }
            Incident::RingChange(node, _) => Some(Cause::PaxosStateNotStreamed(node)),
            Incident::Scrub(node) => Some(Cause::Scrubbed(node)),
            _ => None,
        };
        (self.has_plain_writes.then_some(Cause::PlainWrites))
            .or((serials.iter().any(|serial| serial.is_local()) && !is_one_place).then_some(Cause::LocalSerial))
            .or(plans.windows(2).any(|pair| pair[0].keyspace != pair[1].keyspace).then_some(Cause::ReplicationChanged))
            .or_else(|| timeline.between(start, end).find_map(unsafe_halt))
            .or_else(|| writes().find_map(|(call, written)| timeline.reason_for_loss(call, written, end)))
            .or(purged.then_some(Cause::TombstonePurged))
    }
}
