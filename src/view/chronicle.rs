//! The notable events of the run, for the caption, the timeline and the History panel.

use super::shape::Colour;
use super::words::Tone;
use crate::model::Time;

const MAX_LINES: usize = 600;
const LINES_LISTED: usize = 80;
/// The least distance between two marks of one kind, in thousandths of the timeline.
const MARK_SPACING: u16 = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Frequent, and so kept out of the caption and the first to be forgotten.
    Storage,
    Request,
    Topology,
    Fault,
    Skip,
    /// Something that `check` found wrong in what clients were told.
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

#[derive(Clone, Debug, Default)]
pub struct Chronicle {
    /// Oldest first.
    lines: Vec<Line>,
    /// After a seek, the run up to here is a replay, and has its lines already.
    pub written_until: Option<Time>,
}

/// The History panel.
#[derive(Clone, Debug, PartialEq)]
pub struct History {
    pub lead: String,
    /// Newest first.
    pub lines: Vec<Line>,
}

/// The marks on the timeline, each with its place in thousandths.
#[derive(Clone, Debug, PartialEq)]
pub struct Milestones(pub Vec<(u16, Line)>);

impl Chronicle {
    pub fn add(&mut self, line: Line) {
        if self.written_until.is_some_and(|until| line.time <= until) {
            return;
        } else if self.lines.len() >= MAX_LINES {
            let older = &self.lines[..MAX_LINES - LINES_LISTED / 2];
            self.lines.remove(older.iter().position(|line| line.kind == Kind::Storage).unwrap_or(0));
        }
        self.lines.push(line);
    }

    /// Puts these in place of the anomalies found before.
    pub fn set_anomalies(&mut self, anomalies: impl Iterator<Item = Line>) {
        self.lines.retain(|line| line.kind != Kind::Anomaly);
        for anomaly in anomalies {
            self.lines.insert(self.lines.partition_point(|line| line.time <= anomaly.time), anomaly);
        }
    }

    /// Forgets the future that acting at `time` has cut off.
    pub fn fork(&mut self, time: Time) {
        self.lines.retain(|line| line.time <= time);
        self.written_until = None;
    }

    /// Takes the words of each line from another telling of the same run.
    pub fn reword(&mut self, mut other: Chronicle) {
        for line in &mut self.lines {
            if let Some(same) = other.lines.iter().position(|new| (new.time, new.kind) == (line.time, line.kind)) {
                line.text = other.lines.remove(same).text;
            }
        }
    }

    /// Newest first.
    pub fn until(&self, now: Time) -> impl Iterator<Item = &Line> {
        self.lines.iter().rev().skip_while(move |line| line.time > now)
    }

    pub fn history(&self, now: Time, lead: String) -> History {
        let mut storage = 0;
        let listed = self.until(now).filter(|line| {
            storage += usize::from(line.kind == Kind::Storage);
            line.kind != Kind::Storage || storage <= LINES_LISTED / 8
        });
        History { lead, lines: listed.take(LINES_LISTED).cloned().collect() }
    }

    pub fn milestones(&self, end: Time) -> Milestones {
        let mut marks: Vec<(u16, Line)> = Vec::new();
        let of_storage = |storage: bool| self.lines.iter().filter(move |line| (line.kind == Kind::Storage) == storage);
        for line in of_storage(false).chain(of_storage(true)) {
            let place = thousandths(line.time, end);
            if matches!(line.kind, Kind::Skip | Kind::Anomaly)
                || marks.iter().all(|(other, _)| place.abs_diff(*other) >= MARK_SPACING)
            {
                marks.push((place, line.clone()));
            }
        }
        Milestones(marks)
    }
}

pub fn thousandths(time: Time, end: Time) -> u16 {
    (time.0.max(0) * 1000 / end.0.max(1)).min(1000) as u16
}
