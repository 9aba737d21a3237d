//! Looks for one order of a partition's conditional writes and SERIAL reads that respects real time and gives every
//! client the answer that it got (Wing and Gong's search, remembering the states already tried).
//!
//! A statement that failed after proposing may have taken effect at any later time, or never.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use super::calls::{Call, Incident, NEVER, Seen, Timeline};
use super::visible::{Item, covered, merged, surviving, visible, within};
use super::writes::deletes;
use super::{Anomaly, Cause, Kind, Report};
use crate::cql::{Conditional, Rows};
use crate::model::{
    DecoratedKey, Partition, ReadCommand, ReadResponse, ReadTarget, Second, Span, TableId, Time, Timestamp,
};
use crate::sim::Product;

/// Steps tried for one partition before giving up.
const MAX_WORK: usize = 100_000;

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
                let shown = |partition: &Partition| {
                    visible(&surviving(within(partition, &slices), &command.table), command.now)
                };
                (response.partitions.first().map_or(Vec::new(), shown) == shown(state)).then(|| state.clone())
            }
            Effect::Conditional(conditional, told) => {
                let read = conditional.read();
                let partitions = vec![surviving(within(state, &read.slices), &read.table)];
                let current = ReadResponse { partitions, stopped_at: None };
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

/// A point in the search: of the certain steps, all before `next` are done but for those in `skipped`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Point {
    next: usize,
    skipped: Vec<usize>,
}

/// `steps` are in the order in which they began. Orders that need fewer doubtful steps are tried first.
fn search<'a>(steps: &[Step<'a>], initial: Partition) -> Finding<'a> {
    let (certain, doubtful): (Vec<Step>, Vec<Step>) = steps.iter().partition(|step| step.end < NEVER);
    let certain = &certain;
    // For each point and state, the sets of doubtful steps with which it was reached. A superset can do no better.
    let mut tried: BTreeMap<(Point, Vec<Item>), Vec<Vec<usize>>> = BTreeMap::new();
    let mut queue = VecDeque::from([(Point { next: 0, skipped: Vec::new() }, Vec::new(), initial)]);
    let (mut furthest, mut work) = (0, 0);
    while let Some((point, used, state)) = queue.pop_front() {
        let open = || point.skipped.iter().copied().chain(point.next..certain.len());
        let Some(due) = open().next() else { return Finding::Linearizable };
        let known = tried.entry((point.clone(), visible(&state, Second(i64::MIN)))).or_default();
        if known.iter().any(|set| set.iter().all(|index| used.contains(index))) {
            continue;
        }
        known.push(used.clone());
        furthest = furthest.max(due);
        let began_before = |time: Time| open().take_while(move |&index| certain[index].call.start < time);
        let deadline = began_before(certain[due].end).map(|index| certain[index].end).min().unwrap_or(NEVER);
        let mut candidates: Vec<usize> = began_before(deadline).collect();
        candidates.sort_by_key(|&index| Reverse(certain[index].end));
        let mut moves: Vec<_> =
            candidates.iter().filter_map(|&index| Some((index, certain[index].apply(&state)?))).collect();
        // A step that changes nothing is best taken as soon as it fits.
        let harmless = moves.iter().position(|(_, after)| *after == state);
        if let Some(position) = harmless {
            moves = vec![moves.swap_remove(position)];
        }
        for (index, after) in moves {
            let skipped =
                point.skipped.iter().copied().chain(point.next..index).filter(|&other| other != index).collect();
            queue.push_front((Point { next: point.next.max(index + 1), skipped }, used.clone(), after));
        }
        let possible =
            doubtful.iter().enumerate().take_while(|(_, step)| harmless.is_none() && step.call.start < deadline);
        for (index, step) in possible.filter(|(index, _)| !used.contains(index)) {
            queue.extend(step.apply(&state).map(|after| (point.clone(), [&used[..], &[index]].concat(), after)));
            work += 1;
        }
        work += candidates.len();
        if work > MAX_WORK {
            return Finding::Undecided;
        }
    }
    Finding::Impossible(certain[furthest].call)
}

fn steps_of(call: &Call) -> impl Iterator<Item = (ReadCommand, Step<'_>)> {
    let told = call
        .outcome
        .as_ref()
        .and_then(|outcome| if let Ok(Product::Rows(rows)) = &outcome.result { Some(rows) } else { None });
    let known = told.filter(|_| !call.forgiven);
    call.rounds.iter().filter_map(move |round| {
        let told = known.filter(|_| !round.abandoned);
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
