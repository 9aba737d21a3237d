//! The "What if" dialog: a moment, one change, and both outcomes side by side.

use super::dialog::DialogId;
use super::intent::{Control, Intent};
use super::player::{Player, SLICE};
use super::words::{Tone, clipped, clock, row};
use crate::model::{Consistency, Ticket};
use crate::session::{Change, Moment, Recording, Side, Told, WhatIf};
use crate::shell::Statement;

const MAX_MOMENTS: usize = 100;
const MAX_FAULTS: usize = 6;
const MAX_ROWS: usize = 40;
const LEVELS: [Consistency; 5] =
    [Consistency::Any, Consistency::One, Consistency::Quorum, Consistency::LocalQuorum, Consistency::All];

/// What has been chosen so far.
#[derive(Debug)]
pub(super) struct Supposition {
    trial: Option<WhatIf>,
    /// Made when something above changes, and not for every frame.
    form: Form,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    /// Each with whether it is the one chosen.
    pub moments: Vec<(Control, bool)>,
    pub moment: Moment,
    pub changes: Vec<(String, Vec<(Control, bool)>)>,
    /// In hundredths, while the runs are being played.
    pub progress: Option<u8>,
    pub comparison: Option<Comparison>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub verdict: String,
    pub rows: Vec<Pair>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub subject: String,
    pub is_statement: bool,
    /// As it happened, and as it would have.
    pub outcomes: [(String, Tone); 2],
    pub differs: bool,
}

fn outcome(told: Option<&Told>) -> (String, Tone) {
    match told {
        None => ("–".into(), Tone::Quiet),
        Some(Told { error: Some(kind), .. }) => (kind.to_string(), Tone::Bad),
        Some(Told { rows: None, .. }) => (t!("succeeded").into(), Tone::Plain),
        Some(Told { rows: Some((0, _)), .. }) => (t!("no rows").into(), Tone::Plain),
        Some(Told { rows: Some((count, rows)), .. }) => {
            let all = (*count > rows.len()).then(|| plural!("{n} row", "{n} rows", n = *count));
            (rows.iter().map(|cells| row(cells, 60)).chain(all).collect::<Vec<_>>().join("\n"), Tone::Plain)
        }
    }
}

fn compare(trial: &WhatIf) -> Comparison {
    let differs = |[was, would]: [Option<&Told>; 2]| was.is_some() && would.is_some() && was != would;
    let is_listed =
        |(statement, told): &(&Statement, [Option<&Told>; 2])| statement.command.is_none() || differs(*told);
    let pair = |(statement, told): (&Statement, [Option<&Told>; 2])| Pair {
        subject: clipped(&statement.text, 120),
        is_statement: true,
        outcomes: told.map(outcome),
        differs: differs(told),
    };
    let changed = trial.outcomes().filter(|(statement, told)| statement.command.is_none() && differs(*told)).count();
    // Those that differ are the last to be left out.
    let mut room = MAX_ROWS.saturating_sub(changed);
    let has_room = |(_, told): &(&Statement, [Option<&Told>; 2])| {
        differs(*told) || room.checked_sub(1).map(|left| room = left).is_some()
    };
    let mut rows: Vec<Pair> = trial.outcomes().filter(is_listed).filter(has_room).take(MAX_ROWS).map(pair).collect();
    let mut total = |subject: &str, figure: &dyn Fn(&Side) -> String| {
        let [was, would] = trial.sides.each_ref().map(figure);
        let differs = was != would;
        rows.push(Pair {
            subject: subject.into(),
            is_statement: false,
            differs,
            outcomes: [was, would].map(|text| (text, Tone::Plain)),
        });
    };
    let counts = |side: &Side| side.session().world().traffic_counts();
    if trial.sides.iter().any(|side| counts(side).succeeded + counts(side).failed > 0) {
        total(t!("Background requests that failed"), &|side| counts(side).failed.to_string());
    }
    total(t!("Stale reads, lost writes and other anomalies"), &|side| side.anomalies.unwrap_or_default().to_string());
    let verdict = match (&trial.sides[1].refusal, changed) {
        (Some(refusal), _) => t!("The change was refused: {reason}", reason = clipped(refusal, 200)),
        (_, 0) if rows.iter().any(|row| row.differs) => {
            t!("Your reads and writes end the same, but the runs differ.").into()
        }
        (_, 0) => t!("Nothing that clients were told would change.").into(),
        (_, n) => plural!("{n} statement would end differently.", "{n} statements would end differently.", n),
    };
    Comparison { verdict, rows }
}

impl Player {
    fn moment_of(&self, line: usize) -> Moment {
        Moment { statement: line, time: self.session().journal()[line].time }
    }

    /// The lines that are faults, latest first.
    fn faults_made(&self) -> Vec<usize> {
        let mut lines: Vec<usize> =
            self.session().log().iter().rev().filter(|entry| entry.action.is_fault()).map(|entry| entry.line).collect();
        lines.dedup();
        lines
    }

    /// The moment that the timeline shows, if that is past. Otherwise the latest fault, or the latest statement.
    pub(super) fn likely_moment(&self) -> Moment {
        let (mark, last) = (self.session().mark(), self.session().log().last().map(|entry| entry.line));
        let line = self.faults_made().first().copied().or(last).filter(|_| !self.session().is_in_the_past());
        line.map_or(Moment { statement: mark.lines, time: mark.time }, |line| self.moment_of(line))
    }

    pub(super) fn suppose(&mut self, moment: Moment, change: Option<Change>) {
        self.play(false);
        let trial = change.as_ref().map(|change| WhatIf::new(self.session().recording(), moment, change));
        let form = Form {
            moments: self.moments(moment),
            moment,
            changes: self.changes(moment, change.as_ref()),
            progress: trial.as_ref().map(|_| 0),
            comparison: None,
        };
        self.supposition = Some(Supposition { trial, form });
        self.open_dialog = Some(DialogId::WhatIf);
    }

    fn moments(&self, chosen: Moment) -> Vec<(Control, bool)> {
        let (journal, mark) = (self.session().journal(), self.session().mark());
        let acts = |line: &usize| journal[*line].ticket != Ticket::NONE;
        let latest = (0..journal.len()).rev().filter(acts).take(MAX_MOMENTS);
        let mut moments: Vec<Moment> = latest.map(|line| self.moment_of(line)).collect();
        for other in [chosen, Moment { statement: mark.lines, time: mark.time }] {
            if !moments.contains(&other) {
                moments.insert(moments.partition_point(|later| later.time > other.time), other);
            }
        }
        let choice = |moment: Moment| {
            let label = match journal.get(moment.statement).filter(|line| line.time == moment.time) {
                Some(line) => t!("Just before {statement}", statement = clipped(&line.text, 70)),
                None => t!("The moment shown, {time}", time = clock(self.world().now().elapsed)),
            };
            (Control::new(label, Intent::Suppose(moment, None)), moment == chosen)
        };
        moments.into_iter().rev().map(choice).collect()
    }

    fn changes(&self, moment: Moment, chosen: Option<&Change>) -> Vec<(String, Vec<(Control, bool)>)> {
        let at = |when: Moment, label: String, change: Change| {
            let is_chosen = when == moment && chosen == Some(&change);
            (Control::new(label, Intent::Suppose(when, Some(change))), is_chosen)
        };
        let levels = LEVELS.map(|level| at(moment, level.to_string(), Change::Consistency(level)));
        let hints =
            [(t!("On"), true), (t!("Off"), false)].map(|(label, on)| at(moment, label.into(), Change::Hints(on)));
        let mut groups = vec![(t!("Consistency level").into(), levels.into()), (t!("Hints").into(), hints.into())];
        if let Some(keyspace) = self.focus.table.as_ref().map(|table| &table.keyspace) {
            let change = |factor| Change::Replication(keyspace.clone(), self.alter_replication(keyspace, factor));
            let factors = [1, 2, 3, 5].map(|factor| at(moment, factor.to_string(), change(factor)));
            groups.push((t!("Replicas of {keyspace}", keyspace), factors.into()));
        }
        let text = |line: usize| clipped(&self.session().journal()[line].text, 30);
        let made = self.faults_made().into_iter().take(MAX_FAULTS).rev();
        groups.push((
            t!("Leave out").into(),
            made.map(|line| at(self.moment_of(line), text(line), Change::Omit)).collect(),
        ));
        let new = self.focus.node.iter().flat_map(|node| [format!("crash {node}"), format!("partition {node}")]);
        groups.push((
            t!("Put in").into(),
            new.map(|script| at(moment, script.clone(), Change::Insert(script))).collect(),
        ));
        groups.retain(|(_, choices): &(String, Vec<_>)| !choices.is_empty());
        groups
    }

    /// Plays the two runs on while there is time.
    pub(super) fn ponder(&mut self, has_time: &mut dyn FnMut() -> bool) {
        let Some(Supposition { trial: Some(trial), form }) = &mut self.supposition else { return };
        while form.progress.is_some() {
            form.comparison = trial.work(4 * SLICE).then(|| compare(trial));
            form.progress = form.comparison.is_none().then(|| (trial.progress() * 100.0) as u8);
            if !has_time() {
                break;
            }
        }
    }

    pub(super) fn is_pondering(&self) -> bool {
        self.supposition.as_ref().is_some_and(|supposition| supposition.form.progress.is_some())
    }

    pub(super) fn what_if(&self) -> Option<Form> {
        self.supposition.as_ref().map(|supposition| supposition.form.clone())
    }

    /// Makes the changed run the visitor's own.
    pub(super) fn go_on(&mut self) {
        if let Some(Supposition { trial: Some(trial), .. }) = self.supposition.take() {
            let view = self.recording().view.into_iter().filter(|(key, _)| key != "shown").collect();
            self.adopt(Recording { view, ..Recording::clone(&trial.changed) });
        }
    }
}
