//! The notable events of the run, for the caption, the timeline and the History panel.

use std::rc::Rc;

use super::shape::Colour;
use super::trees::{Comparison, Comparisons};
use super::words::{self, Tone, clipped};
use crate::check::{self, Anomaly};
use crate::model::{Ticket, Time};
use crate::sim::World;

const MAX_LINES: usize = 600;
const MAX_FINDINGS: usize = 100;
const LINES_LISTED: usize = 80;
/// The least distance between two marks in one row, in thousandths of the timeline.
const MARK_SPACING: u16 = 24;
const FLUSH_SPACING: u16 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Frequent, and so kept out of the caption and the first to be forgotten.
    Storage,
    Request,
    Topology,
    Fault,
    Skip,
    /// Something that was wrong in what clients were told.
    Anomaly,
}

impl Kind {
    pub fn class(self) -> &'static str {
        ["storage", "request", "topology", "fault", "skip", "anomaly"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// On the protocol clock, by which seeking goes.
    pub time: Time,
    /// On the elapsed clock, which the page shows.
    pub shown: Time,
    pub kind: Kind,
    pub tone: Tone,
    pub colour: Colour,
    pub text: String,
}

/// An anomaly in one statement.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub ticket: Ticket,
    pub name: &'static str,
    pub cause: String,
    /// From when on it is so. A write that is on no machine may have been there until just now.
    since: Time,
    line: Line,
    anomaly: Anomaly,
}

#[derive(Clone, Debug, Default)]
pub struct Chronicle {
    /// Oldest first.
    lines: Vec<Line>,
    /// In order of ticket, which is that of time.
    findings: Vec<Finding>,
    pub comparisons: Comparisons,
    /// After a seek, the run up to here is a replay, and has its lines already.
    pub written_until: Option<Time>,
    /// The marks for a timeline with this end, until something changes.
    marks: Option<(Time, Rc<Milestones>)>,
}

/// The History panel.
#[derive(Clone, Debug, PartialEq)]
pub struct History {
    pub lead: String,
    /// Newest first.
    pub lines: Vec<Line>,
    /// How many of them still lie ahead.
    pub ahead: usize,
}

/// The marks on the timeline, each with its place in thousandths.
#[derive(Clone, Debug, PartialEq)]
pub struct Milestones(pub Vec<(u16, Line)>);

/// An anomaly's name, its cause, and its line in the history.
fn worded(Anomaly { kind, subject, cause, .. }: &Anomaly) -> (&'static str, String, String) {
    let name = match kind {
        check::Kind::StaleRead => t!("stale read"),
        check::Kind::LostWrite => t!("lost write"),
        check::Kind::Resurrected => t!("resurrected row"),
        check::Kind::NotLinearizable => t!("not linearizable"),
    };
    let cause = words::cause(cause);
    let text = t!("{name}: {text} Cause: {cause}", name, text = clipped(&subject.text, 90), cause);
    (name, cause, text)
}

impl Chronicle {
    fn is_written(&self, time: Time) -> bool {
        self.written_until.is_some_and(|until| time <= until)
    }

    pub fn add(&mut self, line: Line) {
        if self.is_written(line.time) {
            return;
        } else if self.lines.len() >= MAX_LINES {
            let older = &self.lines[..MAX_LINES - LINES_LISTED / 2];
            self.lines.remove(older.iter().position(|line| line.kind == Kind::Storage).unwrap_or(0));
        }
        self.lines.insert(self.lines.partition_point(|other| other.time <= line.time), line);
        self.marks = None;
    }

    pub fn add_comparison(&mut self, comparison: Comparison) {
        if !self.is_written(comparison.time) {
            self.comparisons.add(comparison);
        }
    }

    pub fn finding(&self, ticket: Ticket) -> Option<&Finding> {
        self.findings.get(self.findings.binary_search_by_key(&ticket, |finding| finding.ticket).ok()?)
    }

    /// Keeps the latest, and gives those that it had not heard of.
    pub fn add_anomalies(&mut self, anomalies: &[Anomaly], world: &World) -> Vec<Finding> {
        let mut new = Vec::new();
        for anomaly @ Anomaly { kind, subject, other, .. } in &anomalies[anomalies.len().saturating_sub(MAX_FINDINGS)..]
        {
            let Err(place) = self.findings.binary_search_by_key(&subject.ticket, |known| known.ticket) else {
                continue;
            };
            let (time, (name, cause, text)) = (subject.time, worded(anomaly));
            let shown = self.until(time).next().map_or(time, |before| time + (before.shown - before.time));
            let line = Line { time, shown, kind: Kind::Anomaly, tone: Tone::Bad, colour: Colour::Danger, text };
            let since = if *kind == check::Kind::LostWrite && other.is_none() { world.time() } else { time };
            new.push(Finding { ticket: subject.ticket, name, cause, since, line, anomaly: anomaly.clone() });
            self.findings.splice(place..place, new.last().cloned());
            self.marks = None;
        }
        self.findings.drain(..self.findings.len().saturating_sub(MAX_FINDINGS));
        new
    }

    /// Forgets the future that acting at `time` has cut off.
    pub fn fork(&mut self, time: Time) {
        self.lines.retain(|line| line.time <= time);
        self.findings.retain(|finding| finding.since <= time);
        self.comparisons.fork(time);
        (self.written_until, self.marks) = (None, None);
    }

    /// Forgets all from `time` on, but for the first lines of that instant.
    pub fn cut_back(&mut self, time: Time, kept: usize) {
        let instant = self.lines.iter().filter(|line| line.time == time);
        let kept: Vec<Line> = instant.take(kept).cloned().collect();
        self.fork(Time(time.0 - 1));
        self.lines.extend(kept);
    }

    /// Takes the words of each line from another telling of the same run.
    pub fn reword(&mut self, mut other: Chronicle) {
        for line in &mut self.lines {
            if let Some(same) = other.lines.iter().position(|new| (new.time, new.kind) == (line.time, line.kind)) {
                line.text = other.lines.remove(same).text;
            }
        }
        for finding in &mut self.findings {
            (finding.name, finding.cause, finding.line.text) = worded(&finding.anomaly);
        }
        self.marks = None;
    }

    /// Newest first, and without the anomalies.
    pub fn until(&self, now: Time) -> impl Iterator<Item = &Line> {
        self.lines.iter().rev().skip_while(move |line| line.time > now)
    }

    fn all(&self) -> impl DoubleEndedIterator<Item = &Line> {
        self.lines.iter().chain(self.findings.iter().map(|finding| &finding.line))
    }

    /// When the nearest event after `now`, or before it, happened. Flushes do not count.
    pub fn mark_beside(&self, now: Time, forward: bool) -> Option<Time> {
        let times = self.all().filter(|line| line.kind != Kind::Storage).map(|line| line.time);
        if forward { times.filter(|time| *time > now).min() } else { times.filter(|time| *time < now).max() }
    }

    /// The latest events, and the first few of those ahead.
    pub fn history(&self, now: Time, lead: String) -> History {
        let is_notable = |line: &&Line| line.kind != Kind::Storage;
        let mut lines: Vec<&Line> = self.until(now).filter(is_notable).take(LINES_LISTED).collect();
        lines.extend(self.until(now).filter(|line| !is_notable(line)).take(LINES_LISTED / 16));
        let anomalies = self.findings.iter().rev().map(|finding| &finding.line);
        lines.extend(anomalies.filter(|line| line.time <= now).take(LINES_LISTED / 8));
        lines.extend(self.lines.iter().filter(is_notable).filter(|line| line.time > now).take(3));
        crate::model::sort_by(&mut lines, |a, b| b.time.cmp(&a.time));
        History {
            lead,
            ahead: lines.partition_point(|line| line.time > now),
            lines: lines.into_iter().cloned().collect(),
        }
    }

    /// Where marks crowd, the graver kind stays. Anomalies and flushes have a row of their own, below the track.
    pub fn milestones(&mut self, end: Time) -> Rc<Milestones> {
        if let Some((_, marks)) = self.marks.as_ref().filter(|(other, _)| *other == end) {
            return marks.clone();
        }
        let mut marks: Vec<(u16, Line)> = Vec::new();
        for row in [&[Kind::Skip][..], &[Kind::Fault, Kind::Topology, Kind::Request], &[Kind::Anomaly, Kind::Storage]] {
            let mut taken = [false; 1001];
            for kind in row {
                let spacing = if *kind == Kind::Storage { FLUSH_SPACING } else { MARK_SPACING };
                for line in self.all().filter(|line| line.kind == *kind) {
                    let place = thousandths(line.time, end);
                    if !taken[usize::from(place)] {
                        taken[usize::from(place.saturating_sub(spacing))..usize::from(place + spacing).min(1001)]
                            .fill(true);
                        marks.push((place, line.clone()));
                    }
                }
            }
        }
        self.marks.insert((end, Rc::new(Milestones(marks)))).1.clone()
    }
}

pub fn thousandths(time: Time, end: Time) -> u16 {
    (time.0.max(0) * 1000 / end.0.max(1)).min(1000) as u16
}
