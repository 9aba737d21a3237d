//! Completion and highlighting for a console.

use super::scan::{COMMANDS, CQL_VERBS, TOOLS, among, comment_length, first_word, line_length, quoted_length};
use super::{Script, Shell, cqlsh, nodetool};
use crate::cql::{Quoted, is_keyword};
use crate::model::{Consistency, Table, Type, sorted_set};
use crate::node::{Config, Verb};
use crate::sim::World;

const CLAUSES: &str = "FROM WHERE AND IN INTO VALUES SET USING TTL TIMESTAMP IF NOT EXISTS LIMIT ORDER GROUP BY ASC \
    DESC ALLOW FILTERING PRIMARY KEY WITH CLUSTERING STATIC BATCH APPLY UNLOGGED DISTINCT JSON CONTAINS PER PARTITION \
    WRITETIME TOKEN";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Keyword,
    String,
    Number,
    Comment,
}

/// Cuts text into runs that together are all of it.
pub fn highlight(text: &str) -> Vec<(Style, &str)> {
    let mut runs: Vec<(Style, &str)> = Vec::new();
    // The first word of the statement under way, in lower case if it is known.
    let mut opening: Option<&str> = None;
    // `later` is the length of what follows the present line.
    let (mut rest, mut later) = (text, text.len());
    while let Some(c) = rest.chars().next() {
        let (word, by_line) =
            (first_word(rest), opening.is_some_and(|word| word != "peek" && COMMANDS.contains(&word)));
        if rest.len() <= later {
            later = rest.len() - line_length(rest);
        }
        let line = if by_line { &rest[..rest.len() - later] } else { rest };
        let is_option = c == '-' && opening.is_some_and(|word| TOOLS.contains(&word));
        let (style, length) = if let Some(length) = comment_length(rest).filter(|_| !is_option) {
            (Style::Comment, length)
        } else if let Some(length) = quoted_length(line) {
            (if c == '"' { Style::Plain } else { Style::String }, length)
        } else if c.is_ascii_digit() {
            (Style::Number, word.len())
        } else if word.is_empty() {
            opening = opening.filter(|_| c != ';' && !(by_line && c == '\n'));
            (Style::Plain, c.len_utf8())
        } else {
            let opens = opening.is_none() && among(COMMANDS, word).is_some();
            opening.get_or_insert(among(COMMANDS, word).unwrap_or_default());
            (if opens || (is_keyword(word) && !by_line) { Style::Keyword } else { Style::Plain }, word.len())
        };
        let end = text.len() - rest.len() + length;
        let joined = runs.pop_if(|(last, _)| *last == style).map_or(0, |(_, run)| run.len());
        runs.push((style, &text[end - length - joined..end]));
        rest = &text[end..];
    }
    runs
}

/// What may stand in place of the word before the cursor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completion {
    /// The byte at which that word starts.
    pub start: usize,
    /// Sorted.
    pub candidates: Vec<String>,
}

impl Completion {
    /// What all the candidates start with, and a space if there is just one.
    pub fn common(&self) -> Option<String> {
        let (first, last) = (self.candidates.first()?, self.candidates.last()?);
        let shared: String = first.chars().zip(last.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c).collect();
        Some(if first == last && !first.ends_with('.') { shared + " " } else { shared })
    }
}

fn words(list: &str) -> Vec<String> {
    list.split_whitespace().map(String::from).collect()
}

impl Shell {
    /// `before` is the console's text up to the cursor, and `after` the rest, which can name the table.
    pub fn complete(&self, before: &str, after: &str, world: &World) -> Completion {
        let start = before.trim_end_matches(|c: char| c.is_alphanumeric() || "_.\"".contains(c)).len();
        // The letter stands for the word to come, so that it is the last statement that holds it.
        let statement =
            Script::new(&format!("{}x", &before[..start])).last().map(|statement| statement.text).unwrap_or_default();
        let said: Vec<String> = statement
            .split([' ', '\n', '\t', '(', ','])
            .filter(|word| !word.is_empty())
            .map(str::to_ascii_lowercase)
            .collect();
        let said: Vec<&str> = said[..said.len().saturating_sub(1)].iter().map(String::as_str).collect();
        let typed = before[start..].to_ascii_lowercase();
        let options = self.options(&said, after, world).into_iter();
        Completion {
            start,
            candidates: sorted_set(options.filter(|option| option.to_ascii_lowercase().starts_with(&typed)).collect()),
        }
    }

    fn options(&self, said: &[&str], after: &str, world: &World) -> Vec<String> {
        let schema = world.schema();
        let keyspaces = || schema.keyspaces().map(|keyspace| Quoted(&keyspace.name).to_string()).collect::<Vec<_>>();
        let nodes = || world.machines().map(|machine| machine.id.to_string()).collect::<Vec<_>>();
        let tables = || schema.tables().map(|table| self.name_of(table, world)).collect::<Vec<_>>();
        match said {
            [] => CQL_VERBS
                .iter()
                .map(|verb| verb.to_ascii_uppercase())
                .chain(COMMANDS.iter().map(|command| command.to_string()))
                .collect(),
            [.., "-h"] | ["via" | "peek" | "cqlsh" | "corrupt"] => nodes(),
            ["nodetool"] | ["nodetool", "-h", _] | ["nodetool", "help"] => {
                nodetool::names().map(String::from).collect()
            }
            ["nodetool", .., last] if schema.keyspace(last).is_some() => {
                schema.tables().filter(|table| *table.keyspace == **last).map(|table| table.name.to_string()).collect()
            }
            ["nodetool", ..] | ["use"] | ["drop" | "alter" | "desc" | "describe", "keyspace"] => keyspaces(),
            ["consistency"] => Consistency::LEVELS.iter().map(|level| level.name().into()).collect(),
            ["serial"] => words("CONSISTENCY"),
            ["serial", _] => words("SERIAL LOCAL_SERIAL"),
            ["tracing" | "expand" | "paging"] => words("ON OFF"),
            ["show"] => words("VERSION HOST REPLICAS"),
            ["help"] => cqlsh::topics().map(String::from).collect(),
            ["config"] => Config::keys().map(String::from).collect(),
            ["lose"] => Verb::ALL.iter().map(|verb| verb.name().into()).collect(),
            ["create" | "alter" | "drop"] => words("KEYSPACE TABLE TYPE INDEX"),
            ["desc" | "describe"] => {
                [words("CLUSTER SCHEMA KEYSPACE KEYSPACES TABLE TABLES TYPES"), keyspaces(), tables()].concat()
            }
            ["create", "table" | "type", ..] => {
                Type::NATIVE.iter().map(|(name, _)| name.to_string()).chain(words(CLAUSES)).collect()
            }
            ["copy" | "sstabledump" | "traffic" | "fill" | "truncate"] | ["corrupt", _] => tables(),
            [first, ..] if COMMANDS.contains(first) && !["peek", "copy"].contains(first) => nodes(),
            [.., "from" | "into" | "update" | "table" | "on"] => tables(),
            _ => {
                let after = after.to_ascii_lowercase();
                let is_named = |table: &&std::rc::Rc<Table>| {
                    let names =
                        [self.name_of(table, world).to_ascii_lowercase(), format!("{}.{}", table.keyspace, table.name)];
                    said.iter()
                        .copied()
                        .chain(after.split([' ', '\n', ';']))
                        .any(|word| names.iter().any(|name| name == word))
                };
                let columns = schema.tables().filter(is_named).flat_map(|table| &table.columns);
                columns.map(|column| Quoted(&column.name).to_string()).chain(words(CLAUSES)).collect()
            }
        }
    }

    /// Without its keyspace if that is the current one.
    fn name_of(&self, table: &Table, world: &World) -> String {
        let is_here = self.settings(world).keyspace.as_ref() == Some(&table.keyspace);
        if is_here {
            Quoted(&table.name).to_string()
        } else {
            format!("{}.{}", Quoted(&table.keyspace), Quoted(&table.name))
        }
    }
}
