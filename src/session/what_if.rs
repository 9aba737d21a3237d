//! "What if": a recording with one thing changed, played beside the recording as it is.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::recording::{Digest, Recorded, Recording};
use super::{JobId, Output, Session};
use crate::check::Report;
use crate::cql;
use crate::model::{Consistency, Time};
use crate::shell::{Record, Script, Statement};

const ROWS_KEPT: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Of every later statement.
    Consistency(Consistency),
    Hints(bool),
    /// A keyspace's name, and the ALTER that takes the place of any later one.
    Replication(Rc<str>, String),
    /// Leaves out the statement at the moment.
    Omit,
    /// Runs this script first.
    Insert(String),
}

/// Just before one of a recording's statements, and no later than it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub statement: usize,
    pub time: Time,
}

fn defines(statement: &Statement, keyspace: (&str, bool)) -> bool {
    cql::parse(&statement.text).is_ok_and(|parsed| parsed.keyspace_defined() == Some(keyspace))
}

impl Change {
    fn script(&self) -> String {
        match self {
            Change::Consistency(level) => format!("CONSISTENCY {level}"),
            // Unlike nodetool, this reaches nodes that are down.
            Change::Hints(on) => format!("config hinted_handoff_enabled {on}"),
            Change::Replication(_, script) | Change::Insert(script) => script.clone(),
            Change::Omit => String::new(),
        }
    }

    /// Whether a later statement would undo it, and so must go.
    fn overrules(&self, statement: &Statement) -> bool {
        let mentions = |words: &[&str]| words.iter().any(|word| statement.text.to_ascii_lowercase().contains(word));
        match (self, statement.command) {
            (Change::Consistency(_), Some("consistency")) => true,
            (Change::Hints(_), Some("nodetool" | "config")) => mentions(&["ablehandoff", "hinted_handoff_enabled"]),
            (Change::Replication(keyspace, _), None) => defines(statement, (keyspace, false)),
            _ => false,
        }
    }

    /// Whether it must be made again after a later statement.
    fn is_reset_by(&self, statement: &Statement) -> bool {
        match self {
            Change::Consistency(_) => matches!(statement.command, Some("client" | "cqlsh")),
            Change::Replication(keyspace, _) => defines(statement, (keyspace, true)),
            _ => false,
        }
    }
}

impl Recording {
    /// The statements that are put in have the line number 0.
    pub fn changed(&self, moment: Moment, change: &Change) -> Recording {
        // Declarations have to stay first.
        let declared =
            self.statements.iter().rposition(|one| matches!(one.statement.command, Some("cluster" | "node")));
        let first = moment.statement.max(declared.map_or(0, |last| last + 1)).min(self.statements.len());
        let (earlier, later) = self.statements.split_at(first);
        let inserted = |time| {
            Script::new(&change.script())
                .map(move |one| Recorded::new(time, Statement::verbatim(one.text, 0, one.background)))
        };
        let mut statements = earlier.to_vec();
        if let Some(last) = statements.last_mut().filter(|last| last.end.is_some_and(|end| end > moment.time)) {
            last.statement.background = true;
        }
        let awaits_keyspace =
            matches!(change, Change::Replication(..)) && later.iter().any(|one| change.is_reset_by(&one.statement));
        statements.extend(inserted(moment.time).filter(|_| !awaits_keyspace));
        for one in
            later.iter().skip(usize::from(*change == Change::Omit)).filter(|one| !change.overrules(&one.statement))
        {
            statements.push(one.clone());
            statements.extend(inserted(one.time).filter(|_| change.is_reset_by(&one.statement)));
        }
        statements.iter_mut().for_each(|one| (one.end, one.outcome) = (None, None));
        Recording { statements, traffic: None, ..self.clone() }
    }
}

/// What a client was told, in brief.
#[derive(Clone, Debug, PartialEq)]
pub struct Told {
    pub error: Option<&'static str>,
    /// How many rows, and the first few.
    pub rows: Option<(usize, Vec<Vec<Option<String>>>)>,
    digest: Digest,
}

impl Told {
    fn of(record: &Record) -> Told {
        let rows = record.rows.as_ref().map(|rows| (rows.len(), rows.iter().take(ROWS_KEPT).cloned().collect()));
        Told { error: record.error.as_ref().map(|error| error.kind), rows, digest: Digest::of(record) }
    }
}

/// One of the two runs.
#[derive(Debug)]
pub struct Side {
    session: Session,
    job: JobId,
    /// By line.
    told: BTreeMap<u32, Told>,
    /// Why a statement that was put in failed.
    pub refusal: Option<String>,
    /// Once it has ended: how many anomalies it had.
    pub anomalies: Option<usize>,
}

impl Side {
    fn new(recording: Rc<Recording>) -> Side {
        let mut session = Session::new(recording.seed).without_snapshots();
        Side { job: session.open(Ok(recording)), session, told: BTreeMap::new(), refusal: None, anomalies: None }
    }

    fn work(&mut self, mut budget: u64) {
        let done = self.session.hurry(self.job, &mut budget);
        self.session.take_facts();
        for output in self.session.take_outputs() {
            match output {
                Output::Finished(_, record) if record.line == 0 && !record.ok => {
                    self.refusal = Some(record.text.clone())
                }
                Output::Finished(_, record) => _ = self.told.entry(record.line).or_insert_with(|| Told::of(&record)),
                Output::Started(..) => {}
            }
        }
        self.anomalies = done.then(|| Report::of(self.session.history(), self.session.world()).anomalies.len());
    }

    pub fn session(&self) -> &Session {
        &self.session
    }
}

#[derive(Debug)]
pub struct WhatIf {
    original: Rc<Recording>,
    pub changed: Rc<Recording>,
    first: usize,
    /// As it happened, and as it would have.
    pub sides: [Side; 2],
}

impl WhatIf {
    pub fn new(original: Recording, moment: Moment, change: &Change) -> WhatIf {
        let (changed, original) = (Rc::new(original.changed(moment, change)), Rc::new(original));
        WhatIf {
            sides: [&original, &changed].map(|one| Side::new(one.clone())),
            original,
            changed,
            first: moment.statement,
        }
    }

    /// Plays on for this many events, and tells whether both runs have ended.
    pub fn work(&mut self, budget: u64) -> bool {
        if let Some(side) = self.sides.iter_mut().find(|side| side.anomalies.is_none()) {
            side.work(budget);
        }
        self.is_done()
    }

    pub fn is_done(&self) -> bool {
        self.sides.iter().all(|side| side.anomalies.is_some())
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        let played = self.sides.iter().map(|side| side.session.world().time().min(self.original.end).0).sum::<i64>();
        played as f32 / (2 * self.original.end.0).max(1) as f32
    }

    /// Each statement from the moment on, with what it was told in each run, if it ended there.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Statement, [Option<&Told>; 2])> {
        let statements = self.original.statements.iter().skip(self.first).map(|one| &one.statement);
        statements.map(|statement| (statement, self.sides.each_ref().map(|side| side.told.get(&statement.line))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_replication_overrules_only_its_own_keyspace() {
        let alter = |name| format!("ALTER {name} WITH durable_writes = true;");
        let [own, longer, synonym] = ["KEYSPACE shop", "KEYSPACE shop2", "SCHEMA IF EXISTS \"shop\""].map(alter);
        let mut session = Session::new(1);
        session.exec(&[own, longer.clone(), synonym].join("\n"));
        let change = Change::Replication("shop".into(), "heal".into());
        let changed = session.recording().changed(Moment { statement: 0, time: Time(0) }, &change);
        assert!(changed.statements.iter().map(|one| &*one.statement.text).eq(["heal", &longer]));
    }
}
