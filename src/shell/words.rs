//! The arguments of a command, and what they can name.

use std::rc::Rc;
use std::str::FromStr;

use super::scan::among;
use crate::model::{Error, NodeId, Result, Schema, Span, Table, sorted_set};
use crate::sim::{Settings, World};

/// Words are separated by white space, and may be quoted to hold some.
#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    command: &'static str,
    rest: &'a str,
}

/// How each of the simulation's commands is written.
pub(super) const USAGE: [(&str, &str); 30] = [
    ("cluster", "cluster nodes=6 [dc=NAME] [racks=3] [num_tokens=4] [partitioner=murmur3|random]"),
    ("node", "node n1 [dc=NAME] [rack=NAME] [tokens=T1,T2] [num_tokens=4]"),
    ("config", "config KEY VALUE [on NODES]"),
    (
        "add",
        "add [n4] [dc=NAME] [rack=NAME] [tokens=T1,T2] [num_tokens=4] [auto_bootstrap=false] [replace=n2] [consistent=false]",
    ),
    ("stop", "stop NODES"),
    ("crash", "crash NODES"),
    ("poweroff", "poweroff NODES"),
    ("start", "start NODES"),
    ("freeze", "freeze NODES 20s"),
    ("slow", "slow NODES 200ms"),
    ("skew", "skew NODES|client -30s"),
    ("corrupt", "corrupt NODE TABLE [GENERATION]"),
    ("partition", "partition NODES [/ NODES]..."),
    ("cut", "cut NODES -> NODES"),
    ("lose", "lose VERB|all [from NODES] [to NODES] [30%]"),
    ("drop", "drop VERB from NODE to NODE"),
    ("latency", "latency DC DC 80ms"),
    ("heal", "heal"),
    ("via", "via NODE|auto"),
    ("client", "client NAME [KEY=VALUE]..."),
    ("wait", "wait"),
    ("check", "check"),
    ("run", "run 30s"),
    ("skip", "skip 11d"),
    ("settle", "settle"),
    ("until", "until CONDITION, such as: n3 down [on n1], hints = 0, quiet"),
    ("peek", "peek NODE SELECT ...;"),
    (
        "traffic",
        "traffic [TABLE] [rate=10] [reads=50%] [deletes=0%] [keys=100] [rows=1] [hot] [conditional] [KEY=VALUE]... or traffic off",
    ),
    ("fill", "fill [TABLE] rows=1000 [partitions=N], or fill 1..1000 STATEMENT with $i for the number"),
    (
        "expect",
        "expect [not] [N of] ok | error [KIND] | rows N | row A | B | row COLUMN=VALUE | text TEXT | warning | took < 2s | CONDITION",
    ),
];

/// Of a datacenter, a rack or a workload, in characters.
pub(super) const LONGEST_NAME: usize = 64;

/// Each opening quote with the one that closes it. Word processors curl them.
const QUOTES: [(char, char); 4] = [('\'', '\''), ('"', '"'), ('‘', '’'), ('“', '”')];

pub(super) fn unquoted(word: &str) -> &str {
    QUOTES.into_iter().find_map(|(open, close)| word.strip_prefix(open)?.strip_suffix(close)).unwrap_or(word)
}

/// What a word says if it is quoted as in CQL, where a doubled quote stands for itself.
pub(super) fn string_value(word: &str) -> String {
    match word.chars().next().filter(|_| unquoted(word) != word) {
        Some(quote) => unquoted(word).replace(&format!("{quote}{quote}"), &quote.to_string()),
        None => word.into(),
    }
}

/// Part of a comparison's operator.
pub(super) fn is_sign(c: char) -> bool {
    matches!(c, '<' | '=' | '>' | '!')
}

impl<'a> Words<'a> {
    pub fn after_command(command: &'static str, text: &'a str) -> Words<'a> {
        Words { command, rest: text[command.len()..].trim_end_matches(';') }
    }

    /// The same command's words, from another text.
    pub fn of<'b>(&self, rest: &'b str) -> Words<'b> {
        Words { command: self.command, rest }
    }

    /// An error that says what is wrong and how the command is written.
    pub fn misuse(&self, problem: &str) -> Error {
        let usage = USAGE.iter().find(|(command, _)| *command == self.command);
        Error::usage(usage.map_or(problem.into(), |(_, usage)| format!("{problem} Usage: {usage}")))
    }

    pub fn peek(&self) -> Option<&'a str> {
        { *self }.next()
    }

    pub fn next(&mut self) -> Option<&'a str> {
        self.next_as_written().map(unquoted)
    }

    pub fn next_as_written(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start();
        let mut quote = None;
        let ends = |c: char| {
            let closer = || QUOTES.iter().find(|(open, _)| *open == c).map(|(_, close)| *close);
            quote = if quote == Some(c) { None } else { quote.or_else(closer) };
            quote.is_none() && c.is_whitespace()
        };
        let (word, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        self.rest = rest;
        (!word.is_empty()).then_some(word)
    }

    /// Takes the run of characters that `fits`, though no space may follow it, if `read` accepts it.
    pub fn take_run<T>(&mut self, fits: fn(char) -> bool, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let text = self.rest.trim_start();
        let (run, rest) = text.split_at(text.find(|c| !fits(c)).unwrap_or(text.len()));
        read(run).inspect(|_| self.rest = rest)
    }

    /// Takes one of these words, in any case. A sign may follow it at once.
    pub fn one_of(&mut self, names: &[&'static str]) -> Option<&'static str> {
        self.take_run(|c| !c.is_whitespace() && !is_sign(c), |word| among(names, word))
    }

    /// Takes the next word if `read` accepts it.
    pub fn take<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let value = read(self.peek()?)?;
        self.next();
        Some(value)
    }

    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.take(|word| word.eq_ignore_ascii_case(keyword).then_some(())).is_some()
    }

    /// Takes the next word, which must be `what`.
    pub fn require<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        self.take(read).ok_or_else(|| match self.peek() {
            Some(word) => self.misuse(&format!("Expected {what}, not '{word}'.")),
            None => self.misuse(&format!("Expected {what}.")),
        })
    }

    pub fn span(&mut self) -> Result<Span> {
        let has_form = |word: &str| Span::parse(&word.replace(|c: char| c.is_ascii_digit(), "0")).is_some();
        if self.peek().is_some_and(|word| Span::parse(word).is_none() && has_form(word)) {
            return Err(Error::limit("A time is at most 100 years."));
        }
        self.require("a time with its unit, such as 30s", Span::parse)
    }

    /// A node that exists.
    pub fn node(&mut self, world: &World) -> Result<NodeId> {
        Ok(world.require(self.require("a node, such as n1", NodeId::parse)?)?.id)
    }

    /// One or more nodes, datacenters or racks, or `all`, separated by spaces or commas.
    pub fn nodes(&mut self, world: &World) -> Result<Vec<NodeId>> {
        let mut nodes = sorted_set(self.require("a node, a datacenter or a rack", |word| named_nodes(word, world))?);
        while let Some(more) = self.take(|word| named_nodes(word, world)) {
            nodes = sorted_set([nodes, more].concat());
        }
        if nodes.is_empty() {
            return Err(self.misuse("Expected a node, a datacenter or a rack."));
        }
        nodes.iter().try_for_each(|&id| world.require(id).map(drop)).map(|()| nodes)
    }

    /// The next `KEY=VALUE`.
    pub fn option(&mut self) -> Option<Setting<'a>> {
        let words = *self;
        let (name, value) = self.take(|word| word.split_once('='))?;
        Some(Setting { name, key: name.to_ascii_lowercase(), value: unquoted(value), words })
    }

    /// Everything that is left, as it was written.
    pub fn rest(&mut self) -> &'a str {
        std::mem::take(&mut self.rest).trim()
    }

    pub fn finish(&self) -> Result<()> {
        self.peek().map_or(Ok(()), |word| Err(self.misuse(&format!("Did not expect '{word}'."))))
    }
}

/// A `KEY=VALUE` argument.
pub(super) struct Setting<'a> {
    /// As it was written, and in lower case.
    pub name: &'a str,
    pub key: String,
    pub value: &'a str,
    words: Words<'a>,
}

impl<'a> Setting<'a> {
    pub fn read<T>(&self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        read(self.value).ok_or_else(|| self.words.misuse(&format!("{} takes {what}, not '{}'.", self.key, self.value)))
    }

    /// What goes with the name that is given, in any case.
    pub fn choice<T: Copy>(&self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        self.read(what, |value| {
            choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value)).map(|choice| choice.1)
        })
    }

    pub fn boolean(&self) -> Result<bool> {
        self.choice("true or false", &[("true", true), ("false", false)])
    }

    pub fn name(&self) -> Result<Rc<str>> {
        if self.value.chars().count() > LONGEST_NAME {
            return Err(Error::limit(format!("{} has at most {LONGEST_NAME} characters.", self.key)));
        }
        self.read("a name", |value| (!value.is_empty()).then(|| value.into()))
    }

    /// A number from `least` to `most`, past which it is a limit that is exceeded. It may end in `%`.
    pub fn number<T: FromStr + PartialOrd + Into<f64> + Copy>(&self, least: T, most: T) -> Result<T> {
        let text = self.value.trim_end_matches('%');
        if text.parse().is_ok_and(|number: f64| number > most.into()) {
            return Err(Error::limit(format!("{} is at most {}.", self.key, most.into())));
        }
        self.read(&format!("a number from {} to {}", least.into(), most.into()), |_| {
            text.parse().ok().filter(|number| *number >= least)
        })
    }

    pub fn unknown(&self) -> Error {
        self.words.misuse(&format!("There is no option '{}'.", self.key))
    }
}

pub(super) fn datacenter(name: &str, world: &World) -> Option<Rc<str>> {
    world.machines().map(|machine| &machine.location.datacenter).find(|other| ***other == *name).cloned()
}

/// The nodes that a word names.
pub(super) fn named_nodes(word: &str, world: &World) -> Option<Vec<NodeId>> {
    let group = |name: &str| {
        let members = world.machines().filter(|machine| machine.location.includes(machine.id, name));
        let members: Vec<NodeId> = members.map(|machine| machine.id).collect();
        NodeId::parse(name).map(|id| vec![id]).or((!members.is_empty()).then_some(members))
    };
    let mut nodes = Vec::new();
    for name in word.split(',').filter(|name| !name.is_empty()) {
        let mut new = group(name)?;
        new.retain(|id| !nodes.contains(id));
        nodes.extend(new);
    }
    Some(nodes)
}

pub(super) fn keyspace(name: &str, world: &World) -> Result<Rc<str>> {
    let found = world.schema().keyspace(name).map(|keyspace| keyspace.name.clone());
    found.ok_or_else(|| Error::invalid(format!("Keyspace '{name}' does not exist")))
}

/// The table that `KEYSPACE.TABLE` or `TABLE` names or, given no name, the only one in reach.
pub(super) fn named_table(name: Option<&str>, settings: &Settings, world: &World) -> Result<Rc<Table>> {
    let (keyspace, table) = match name.and_then(|name| name.split_once('.')) {
        Some((keyspace, table)) => (Some(keyspace), Some(table)),
        None => (settings.keyspace.as_deref(), name),
    };
    only_table(keyspace, table, world.schema())
}

/// The one table that fits what is given of its name.
pub(super) fn only_table(keyspace: Option<&str>, table: Option<&str>, schema: &Schema) -> Result<Rc<Table>> {
    let is_called = |name: &str, given: Option<&str>| {
        given.is_none_or(|given| name == unquoted(given) || name == given.to_lowercase())
    };
    let mut found =
        schema.tables().filter(|other| is_called(&other.keyspace, keyspace) && is_called(&other.name, table));
    match (found.next(), found.next(), table) {
        (Some(table), None, _) => Ok(table.clone()),
        (Some(_), Some(_), _) => Err(Error::usage("Several tables fit. Name one as KEYSPACE.TABLE.")),
        (None, _, Some(name)) => {
            let keyspace = keyspace.map_or(String::new(), |keyspace| format!("{keyspace}."));
            Err(Error::usage(format!("There is no table {keyspace}{name}.")))
        }
        (None, _, None) => Err(Error::usage("There is no table yet. Create one first.")),
    }
}
