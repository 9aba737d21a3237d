//! A run as text: a script, with lines that begin with `@` for its exact times and for what clients were told.
//!
//! Users keep these, so every format that has been released must always open. `docs/recordings.md` defines it.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::rc::Rc;

use crate::model::{Error, Result, Span, Time, mix, murmur3};
use crate::shell::{MAX_FILE_BYTES, Record, Script, Statement};

const FORMAT: u32 = 1;
/// Rises whenever the same recording comes to run differently.
pub const ENGINE_REVISION: u32 = 1;
/// The settings that a recording does not spell out. Other defaults will need another name.
const DEFAULTS: &str = "cassandra-5.0";

const DIGESTS_PER_LINE: usize = 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    pub seed: u64,
    /// The revision of the engine that made it.
    pub engine: u32,
    pub statements: Vec<Recorded>,
    /// On the protocol clock.
    pub end: Time,
    /// How many of the workloads' statements had succeeded by then, and how many failed.
    pub traffic: Option<(u64, u64)>,
    /// What was being looked at. It has no bearing on the run.
    pub view: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recorded {
    /// It begins then, or as soon after as the statement before it has finished.
    pub time: Time,
    pub statement: Statement,
    /// It goes through this client, untraced, whichever is current.
    pub client: Option<Rc<str>>,
    /// It was given up after this many actions.
    pub actions: Option<u32>,
    /// When it ended, if that is known. A time that follows from it is not written out.
    pub end: Option<Time>,
    pub outcome: Option<Digest>,
}

/// Of what a client was told: the kind of error, or the rows. Wording may change between versions, so is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest(u16);

impl Digest {
    pub fn of(record: &Record) -> Digest {
        let hash = |text: &str| murmur3(text.as_bytes()).0 as u64;
        let cells = record.rows.iter().flatten().flatten().map(|cell| cell.as_deref().map_or(1, hash));
        Digest(cells.fold(record.error.as_ref().map_or(0, |error| hash(error.kind)), mix) as u16)
    }
}

impl Default for Recording {
    fn default() -> Recording {
        let (statements, end, traffic, view) = Default::default();
        Recording { seed: 1, engine: ENGINE_REVISION, statements, end, traffic, view }
    }
}

impl Recorded {
    /// A statement that was never run, to be put into a recording.
    pub fn new(time: Time, statement: Statement) -> Recorded {
        Recorded { time, statement, client: None, actions: None, end: None, outcome: None }
    }
}

/// A line that begins with `@`: a name, and `key=value` pairs whose values are words or JSON strings.
struct Directive<'a> {
    line: u32,
    name: &'a str,
    /// Those that stand alone.
    words: Vec<&'a str>,
    options: BTreeMap<String, String>,
}

fn damaged(line: u32, problem: &str) -> Error {
    Error::usage(format!("Line {line} of the saved run is damaged: {problem}."))
}

impl Directive<'_> {
    fn parse(Statement { text, line, .. }: &Statement) -> Result<Directive<'_>> {
        let (name, mut rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let mut directive = Directive { line: *line, name, words: Vec::new(), options: BTreeMap::new() };
        while let Some(word) = rest.split_whitespace().next() {
            rest = rest.trim_start();
            let mut length = word.len();
            match word.split_once('=') {
                Some((key, value)) if value.starts_with('"') => {
                    let mut strings = serde_json::Deserializer::from_str(&rest[key.len() + 1..]).into_iter();
                    let value = strings.next().and_then(|value| value.ok());
                    directive.options.insert(key.into(), value.ok_or_else(|| damaged(*line, "a text does not end"))?);
                    length = key.len() + 1 + strings.byte_offset();
                }
                Some((key, value)) => drop(directive.options.insert(key.into(), value.into())),
                None => directive.words.push(word),
            }
            rest = &rest[length..];
        }
        Ok(directive)
    }

    fn optional<T: std::str::FromStr>(&self, key: &str) -> Result<Option<T>> {
        let parse = |value: &String| value.parse().map_err(|_| damaged(self.line, &format!("{key} is not a number")));
        self.options.get(key).map(parse).transpose()
    }

    fn required<T: std::str::FromStr>(&self, key: &str) -> Result<T> {
        self.optional(key)?.ok_or_else(|| damaged(self.line, &format!("{key} is missing")))
    }

    fn time(&self) -> Result<Time> {
        let span = self.words.first().and_then(|word| Span::parse(word));
        span.map(|span| Time(0) + span).ok_or_else(|| damaged(self.line, "it needs a time, such as 1.5s"))
    }

    fn header(&self) -> Result<Recording> {
        let (format, newer) = (self.required::<u32>("format")?, "It needs a newer version of Ringside.");
        if format != FORMAT {
            return Err(Error::usage(format!("This run was saved in format {format}. {newer}")));
        } else if self.required::<String>("defaults")? != DEFAULTS {
            return Err(Error::usage(format!("This run has other defaults than {DEFAULTS}. {newer}")));
        }
        Ok(Recording { seed: self.required("seed")?, engine: self.required("engine")?, ..Recording::default() })
    }

    fn digests(&self) -> impl Iterator<Item = Result<Option<Digest>>> {
        self.words.iter().map(|word| match u16::from_str_radix(word, 16) {
            _ if *word == "-" => Ok(None),
            digest => digest.map(|digest| Some(Digest(digest))).map_err(|_| damaged(self.line, "it holds no digests")),
        })
    }
}

impl Recording {
    /// Whether the text means to be a recording, as opposed to a script.
    pub fn is_one(text: &str) -> bool {
        Script::first_word_of(text).eq_ignore_ascii_case("@recording")
    }

    pub fn parse(text: &str) -> Result<Recording> {
        if text.len() > MAX_FILE_BYTES {
            return Err(Error::limit(format!("A saved run has at most {} MiB.", MAX_FILE_BYTES >> 20)));
        }
        let mut script = Script::new(text);
        let header = script.next().filter(|_| Recording::is_one(text));
        let header =
            header.ok_or_else(|| Error::usage("This is not a saved run: it does not begin with @recording."))?;
        let (mut recording, mut digests) = (Directive::parse(&header)?.header()?, Vec::new());
        while let Some(statement) = script.next() {
            if statement.command != Some("@") {
                recording.statements.push(Recorded::new(recording.end, statement));
                continue;
            }
            let directive = Directive::parse(&statement)?;
            match directive.name {
                "@at" => recording.end = directive.time()?.max(recording.end),
                "@enter" => {
                    let text = directive.required::<String>("text")?.into();
                    recording.statements.push(Recorded {
                        client: directive.optional::<String>("client")?.map(Rc::from),
                        actions: directive.optional("actions")?,
                        ..Recorded::new(recording.end, Statement::verbatim(text, statement.line, statement.background))
                    });
                }
                "@view" => recording.view = directive.options,
                "@outcomes" => directive.digests().try_for_each(|digest| digest.map(|digest| digests.push(digest)))?,
                "@end" => {
                    recording.end = directive.time()?.max(recording.end);
                    recording.traffic = directive.optional("succeeded")?.zip(directive.optional("failed")?);
                    recording.statements.iter_mut().zip(digests).for_each(|(one, digest)| one.outcome = digest);
                    return script.next().map_or(Ok(recording), |more| Err(damaged(more.line, "it comes after @end")));
                }
                _ => return Err(damaged(statement.line, "its first word is unknown")),
            }
        }
        Err(Error::usage("The saved run is cut off: its last line, @end, is missing."))
    }
}

fn seconds(time: Time) -> String {
    let text = format!("{}.{:06}", time.0 / 1_000_000, time.0 % 1_000_000);
    format!("{}s", text.trim_end_matches('0').trim_end_matches('.'))
}

fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

impl fmt::Display for Recorded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_plain = self.client.is_none() && self.actions.is_none() && self.statement.command != Some("@");
        if is_plain && self.statement.reads_back() {
            f.write_str(&self.statement.text)?;
        } else {
            write!(f, "@enter text={}", quoted(&self.statement.text))?;
            self.client.iter().try_for_each(|client| write!(f, " client={}", quoted(client)))?;
            self.actions.iter().try_for_each(|actions| write!(f, " actions={actions}"))?;
        }
        f.write_str(if self.statement.background { " &" } else { "" })
    }
}

impl fmt::Display for Recording {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "@recording format={FORMAT} engine={} defaults={DEFAULTS} seed={}", self.engine, self.seed)?;
        let mut reached = Time(0);
        for recorded in &self.statements {
            if recorded.time > reached {
                writeln!(f, "@at {}", seconds(recorded.time))?;
            }
            reached = recorded.end.filter(|_| !recorded.statement.background).unwrap_or(recorded.time.max(reached));
            writeln!(f, "{recorded}")?;
        }
        if !self.view.is_empty() {
            f.write_str("@view")?;
            self.view.iter().try_for_each(|(key, value)| write!(f, " {key}={}", quoted(value)))?;
            f.write_char('\n')?;
        }
        for line in self.statements.chunks(DIGESTS_PER_LINE) {
            f.write_str("@outcomes")?;
            for recorded in line {
                match recorded.outcome {
                    Some(Digest(digest)) => write!(f, " {digest:x}")?,
                    None => f.write_str(" -")?,
                }
            }
            f.write_char('\n')?;
        }
        write!(f, "@end {}", seconds(self.end))?;
        self.traffic.iter().try_for_each(|(succeeded, failed)| write!(f, " succeeded={succeeded} failed={failed}"))?;
        f.write_char('\n')
    }
}
