//! `expect`: checks on the last statement's result, or on the cluster.

use std::rc::Rc;

use super::words::{Words, is_sign, unquoted};
use super::{Record, Shell, Statement, Step};
use crate::check::{History, Report};
use crate::model::{Error, ErrorKind, NodeId, Result, Span};
use crate::sim::{Belief, Comparison, Condition, Gauge, Product, World};

/// The results that an `expect` can be about.
#[derive(Clone, Debug, Default)]
pub(super) struct Results {
    last: Option<Rc<Record>>,
    /// Of statements started with `&`: those since the last `wait`, and those that it collected.
    background: Vec<Rc<Record>>,
    collected: Vec<Rc<Record>>,
    /// The errors that no `expect error` has claimed.
    pub failures: Vec<Rc<Record>>,
}

enum Check<'a> {
    Ok,
    /// Kinds separated by `|`, of which `none` is success; and a part of the message.
    Error(Option<&'a str>, &'a str),
    Rows(Comparison),
    Row(Vec<&'a str>),
    Columns(Vec<(&'a str, &'a str)>),
    Text(&'a str),
    Warning(&'a str),
    Took(Comparison),
}

fn comparison(words: &mut Words, value: impl Fn(&str) -> Option<f64>) -> Result<Comparison> {
    let operator = words.take_run(is_sign, |word| Comparison::new(word, 0.0).map(|_| word)).unwrap_or("=");
    words.require("a value to compare with", |word| Comparison::new(operator, value(word)?))
}

fn number(word: &str) -> Option<f64> {
    word.trim_end_matches('%').parse().ok()
}

fn check<'a>(words: &mut Words<'a>) -> Result<Option<Check<'a>>> {
    let known = ["ok", "error", "rows", "row", "text", "warning", "took"];
    let Some(name) = words.one_of(&known) else { return Ok(None) };
    Ok(Some(match name {
        "ok" => Check::Ok,
        "error" => Check::Error(words.next(), unquoted(words.rest())),
        "rows" => Check::Rows(comparison(words, number)?),
        "row" if words.peek().is_some_and(|word| word.contains('=')) => {
            Check::Columns(std::iter::from_fn(|| words.option()).map(|option| (option.name, option.value)).collect())
        }
        "row" => Check::Row(words.rest().split('|').map(str::trim).collect()),
        "text" if words.peek().is_none() => return Err(words.misuse("Expected some text.")),
        "text" => Check::Text(unquoted(words.rest())),
        "warning" => Check::Warning(unquoted(words.rest())),
        _ => Check::Took(comparison(words, |word| Span::parse(word).map(|span| span.0 as f64))?),
    }))
}

impl Check<'_> {
    fn holds(&self, record: &Record) -> bool {
        let shows = |cell: &Option<String>, wanted: &str| {
            [wanted, unquoted(wanted)].contains(&cell.as_deref().unwrap_or("null"))
        };
        let mut rows = record.rows.iter().flatten();
        match self {
            Check::Ok => record.ok,
            Check::Error(None, _) => !record.ok,
            Check::Error(Some(kinds), text) => {
                let kind = record.error.as_ref().map_or("none", |error| error.kind);
                kinds.split('|').any(|wanted| wanted.eq_ignore_ascii_case(kind)) && record.text.contains(text)
            }
            Check::Rows(comparison) => record.rows.as_ref().is_some_and(|rows| comparison.holds(rows.len() as f64)),
            Check::Row(cells) => rows
                .any(|row| row.len() == cells.len() && row.iter().zip(cells).all(|(cell, wanted)| shows(cell, wanted))),
            Check::Columns(cells) => rows.any(|row| {
                let named = || record.columns.iter().flatten().zip(row);
                cells.iter().all(|(name, wanted)| named().any(|(column, cell)| column == name && shows(cell, wanted)))
            }),
            Check::Text(text) => record.text.contains(text),
            Check::Warning(text) => record.warnings.iter().any(|warning| warning.contains(text)),
            Check::Took(comparison) => comparison.holds(record.took.0 as f64),
        }
    }
}

/// Reads a condition on the cluster.
pub(super) fn condition(words: &mut Words) -> Result<Condition> {
    if words.keyword("quiet") {
        return Ok(Condition::Quiet);
    } else if words.keyword("replicas") {
        return words.require("'agree'", |word| word.eq_ignore_ascii_case("agree").then_some(Condition::ReplicasAgree));
    } else if let Some(subject) = words.take(NodeId::parse) {
        words.keyword("is");
        let named = |word: &str| Belief::ALL.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        let (_, belief) = words.require("up, down, normal, joining, leaving, moving or gone", named)?;
        return Ok(Condition::Believed { subject, belief, observer: on(words)? });
    }
    let (gauge, before) = (gauge(words)?, on(words)?);
    let comparison = comparison(words, number)?;
    Ok(Condition::Measured { gauge, node: before.or(on(words)?), comparison })
}

fn on(words: &mut Words) -> Result<Option<NodeId>> {
    words.keyword("on").then(|| words.require("a node", NodeId::parse)).transpose()
}

fn gauge(words: &mut Words) -> Result<Gauge> {
    let gauges = ["nodes", "hints", "sstables", "memtable", "schemas", "owns", "succeeded", "failed"];
    Ok(match words.one_of(&gauges).map_or_else(|| words.require("a condition", Some), Ok)? {
        "nodes" => Gauge::Nodes,
        "hints" => Gauge::Hints,
        "sstables" => Gauge::SsTables,
        "memtable" => Gauge::Memtable,
        "schemas" => Gauge::Schemas,
        "owns" => Gauge::Owns(words.require("a keyspace", Some)?.into()),
        "succeeded" => Gauge::Succeeded,
        "failed" => Gauge::Failed,
        word => return Err(words.misuse(&format!("'{word}' is not a condition."))),
    })
}

/// The count that a condition would compare, such as `hints on n1`.
pub fn measure(name: &str, world: &World) -> std::result::Result<f64, String> {
    let text = format!("expect {name}");
    let words = &mut Words::after_command("expect", &text);
    let mut read = || Ok::<_, Error>((gauge(words)?, on(words)?, words.finish()?));
    let (gauge, node, ()) = read().map_err(|_| "there is no such figure")?;
    gauge.read(world, node.map(|node| world.node(node).ok_or("that node is not running")).transpose()?)
}

/// `check` prints the anomalies so far, and fails only for one that breaks Cassandra's guarantees.
pub(super) fn check_history(history: &History, world: &World) -> Result<Step> {
    let report = Report::of(history, world);
    if report.broken().next().is_some() {
        return Err(Error::new(ErrorKind::ExpectationFailed, report.to_string()));
    }
    Ok(Step::Print(Product::Note(report.to_string())))
}

impl Results {
    pub fn expect(&mut self, words: &mut Words, world: &World) -> Result<Step> {
        let wanted = { *words }.rest();
        let failed =
            |actual: &str| Error::new(ErrorKind::ExpectationFailed, format!("Expected {wanted}, but {actual}"));
        let negated = words.keyword("not");
        let count = words.take(|word| word.parse::<usize>().ok());
        if count.is_some() {
            words.require("'of'", |word| word.eq_ignore_ascii_case("of").then_some(()))?;
        }
        let Some(check) = check(words)? else {
            return match condition(words)?.check(world) {
                Ok(()) if negated => Err(failed("it is so.")),
                Err(actual) if !negated => Err(failed(&format!("{actual}."))),
                _ => Ok(Step::Print(Product::Nothing)),
            };
        };
        let results =
            if count.is_some() && !self.collected.is_empty() { &self.collected[..] } else { self.last.as_slice() };
        let passing = results.iter().filter(|record| check.holds(record)).count();
        if results.is_empty() {
            return Err(failed("there is no result to check."));
        } else if (passing == count.unwrap_or(1)) == negated {
            let shown = results.iter().map(|record| match (&check, record.text.trim_matches('\n')) {
                (Check::Took(_), _) => format!("it took {}.", record.took),
                (_, "") => "it succeeded and printed nothing.".into(),
                (_, text) => format!("got:\n{text}"),
            });
            return Err(failed(&shown.collect::<Vec<_>>().join("\n")));
        }
        for record in results.iter().filter(|record| matches!(check, Check::Error(..)) && check.holds(record)) {
            self.failures.retain(|failure| !Rc::ptr_eq(failure, record));
        }
        Ok(Step::Print(Product::Nothing))
    }
}

impl Shell {
    /// Takes note of a finished statement, for `expect` to check.
    pub fn remember(&mut self, statement: &Statement, record: &Rc<Record>) {
        let results = &mut self.results;
        let finished = record.clone();
        results.failures.extend((!record.ok).then(|| record.clone()));
        match statement.command {
            Some("expect") => {}
            Some("wait") => {
                results.collected = std::mem::take(&mut results.background);
                // A lone statement can be checked as if it had not been in the background.
                results.last = Some(if results.collected.len() == 1 { results.collected.remove(0) } else { finished });
            }
            _ if statement.background => results.background.push(finished),
            _ => results.last = Some(finished),
        }
    }
}
