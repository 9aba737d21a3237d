//! Reads pasted `nodetool status` or `nodetool ring` output, as Cassandra 3.0 to 5.0 prints it, into declarations.
//!
//! Rows are read by their words, since pasting keeps no column widths. Prompts, headings and notes are passed over.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::Script;
use super::scan::{COMMANDS, CQL_VERBS, among, is_blank};
use super::words::LONGEST_NAME;
use crate::model::{Error, NodeId, Result, Token};
use crate::node::Config;
use crate::ring::Partitioner;
use crate::sim::MAX_NODES;

/// The ring of the largest cluster prints as 9 MB.
const MAX_BYTES: usize = 16 << 20;
const STATES: [&str; 5] = ["Normal", "Joining", "Leaving", "Moving", "Stopped"];

/// A real cluster's nodes, in the order in which they were first listed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Topology {
    pub hosts: Vec<Host>,
    partitioner: Partitioner,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Host {
    pub address: String,
    pub datacenter: String,
    pub rack: String,
    pub down: bool,
    /// It was joining, leaving or moving.
    pub changing: bool,
    /// `status` gives only a count, unless every node has one token.
    pub tokens: Vec<Token>,
    pub num_tokens: u32,
}

/// One node of `status`, or one token of `ring`.
struct Row<'a> {
    address: &'a str,
    rack: String,
    down: bool,
    changing: bool,
    count: Option<&'a str>,
    token: Option<&'a str>,
}

fn words(line: &str) -> Vec<&str> {
    line.split(is_blank).filter(|word| !word.is_empty()).collect()
}

/// They may end in LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

fn is_status_code(word: &str) -> bool {
    matches!(word.as_bytes(), [b'U' | b'D' | b'?', b'N' | b'J' | b'L' | b'M' | b'S'])
}

/// What follows a load, which is `?` or a number and its unit, and any share owned.
fn after_load<'a, 'b>(words: &'b [&'a str]) -> Option<&'b [&'a str]> {
    match words {
        ["?", rest @ ..] => Some(rest),
        [number, _, rest @ ..] if number.starts_with(|c: char| c.is_ascii_digit()) => Some(rest),
        _ => None,
    }
}

fn is_share(word: &str) -> bool {
    word == "?" || word.ends_with('%')
}

fn status_row<'a>(words: &[&'a str]) -> Option<Row<'a>> {
    let [code, address, rest @ ..] = words else { return None };
    let (count, token, rack) = match after_load(rest)? {
        [owns, _host_id, token, rack @ ..] if is_share(owns) => (None, Some(*token), rack),
        [count, owns, _host_id, rack @ ..] if is_share(owns) => (Some(*count), None, rack),
        _ => return None,
    };
    let (down, changing) = (!code.starts_with('U'), code.ends_with(['J', 'L', 'M']));
    (!rack.is_empty()).then(|| Row { address, rack: rack.join(" "), down, changing, count, token })
}

/// Where a row of `ring` has its status, and what stands in the same word before it: a long rack leaves no gap.
fn ring_status<'a>(words: &[&'a str]) -> Option<(usize, &'a str)> {
    let place = (1..words.len().saturating_sub(1)).rfind(|&place| STATES.contains(&words[place + 1]))?;
    Some((place, ["Up", "Down", "?"].iter().find_map(|status| words[place].strip_suffix(status))?))
}

fn ring_row<'a>(words: &[&'a str], (place, rack_end): (usize, &str)) -> Option<Row<'a>> {
    let rack = format!("{} {rack_end}", words[1..place].join(" ")).trim().to_string();
    let (down, changing) = (!words[place].ends_with("Up"), STATES[1..4].contains(&words[place + 1]));
    match after_load(&words[place + 2..])? {
        [owns, token] if is_share(owns) && !rack.is_empty() => {
            Some(Row { address: words[0], rack, down, changing, count: None, token: Some(token) })
        }
        _ => None,
    }
}

/// A name that can stand in a script without ending its word, its quotes or its line.
fn checked(what: &str, name: &str, longest: usize) -> Result<String> {
    match name.chars().find(|&c| !c.is_alphanumeric() && !" -_.:/+@%()[]".contains(c)) {
        Some(sign) => Err(Error::usage(format!("The {what} holds {sign:?}, which a name here cannot."))),
        None if name.is_empty() => Err(Error::usage(format!("The {what} has no name."))),
        None if name.chars().count() > longest => {
            Err(Error::limit(format!("The {what} is longer than {longest} characters.")))
        }
        None => Ok(name.into()),
    }
}

fn option(name: &str) -> String {
    if name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) { name.into() } else { format!("'{name}'") }
}

#[derive(Default)]
struct Reader {
    topology: Topology,
    datacenter: Option<String>,
    /// Each token's host.
    owners: BTreeMap<Token, usize>,
}

impl Reader {
    fn line(&mut self, words: &[&str]) -> Result<()> {
        let row = match (words, ring_status(words)) {
            (["Datacenter:", name @ ..], _) => {
                self.datacenter = Some(checked("datacenter", &name.join(" "), LONGEST_NAME)?);
                return Ok(());
            }
            ([code, ..], _) if is_status_code(code) => {
                status_row(words).ok_or("its address, load, tokens, share, host ID and rack")
            }
            (_, Some(status)) => ring_row(words, status).ok_or("its address, rack, status, load, share and token"),
            _ => return Ok(()),
        };
        self.add(row.map_err(|parts| Error::usage(format!("A node's row needs {parts}. Was it cut off or wrapped?")))?)
    }

    fn add(&mut self, row: Row) -> Result<()> {
        let (hosts, datacenter) = (&mut self.topology.hosts, self.datacenter.as_deref().unwrap_or("datacenter1"));
        let index = hosts.iter().position(|host| host.address == row.address).unwrap_or(hosts.len());
        if index == MAX_NODES {
            return Err(Error::limit(format!("A cluster has at most {MAX_NODES} nodes.")));
        } else if index == hosts.len() {
            let (address, rack) = (checked("address", row.address, 260)?, checked("rack", &row.rack, LONGEST_NAME)?);
            hosts.push(Host { address, datacenter: datacenter.into(), rack, ..Host::default() });
        }
        let host = &mut hosts[index];
        if (&*host.datacenter, &host.rack) != (datacenter, &row.rack) {
            return Err(Error::usage(format!("{} was listed before, in another place.", host.address)));
        }
        (host.down, host.changing) = (row.down, row.changing);
        if let Some(count) = row.count {
            let count = count.parse().ok().filter(|count| *count > 0);
            host.num_tokens = count.ok_or_else(|| Error::usage("The number of tokens must be 1 or more."))?;
        }
        if let Some(text) = row.token {
            let token = [Partitioner::Murmur3, Partitioner::Random].iter().find_map(|kind| kind.parse_token(text));
            let token = token.ok_or_else(|| {
                Error::not_simulated("The token is neither Murmur3Partitioner's nor RandomPartitioner's.")
            })?;
            match self.owners.insert(token, index) {
                None => host.tokens.push(token),
                Some(owner) if owner == index => {}
                Some(_) => return Err(Error::usage("Another node has the same token.")),
            }
            self.settle_partitioner()?;
        }
        let host = &self.topology.hosts[index];
        if host.num_tokens.max(host.tokens.len() as u32) > Config::MAX_TOKENS {
            return Err(Error::limit(format!("A node has at most {} tokens.", Config::MAX_TOKENS)));
        }
        Ok(())
    }

    /// Only RandomPartitioner's tokens pass 64 bits, and only Murmur3's are negative.
    fn settle_partitioner(&mut self) -> Result<()> {
        if self.owners.last_key_value().is_some_and(|(last, _)| last.0 > i64::MAX.into()) {
            if self.owners.first_key_value().is_some_and(|(first, _)| first.0 < 0) {
                return Err(Error::usage("The tokens so far belong to no single partitioner."));
            }
            self.topology.partitioner = Partitioner::Random;
        }
        Ok(())
    }
}

impl Topology {
    /// Whether text that was given as a script is such output instead. A script's own lines may come first.
    pub fn recognises(text: &str) -> bool {
        let is_output = |words: Vec<&str>| match words[..] {
            ["Datacenter:", _, ..] => true,
            [code, ..] if is_status_code(code) => status_row(&words).is_some(),
            _ => ring_status(&words).is_some_and(|status| ring_row(&words, status).is_some()),
        };
        // Inside a statement or a comment, such a line is somebody's data.
        let first = Script::new(text).find(|statement| statement.command != Some("nodetool"));
        let is_script = first.is_some_and(|first| {
            let word = first.text.split([' ', '\t', '\n', '\r', ';']).next().unwrap_or_default();
            among(COMMANDS, word).or(among(&CQL_VERBS, word)).is_some()
        });
        !is_script && lines(text).filter(|line| !line.trim_start().starts_with("--")).take(20).map(words).any(is_output)
    }

    pub fn parse(text: &str) -> Result<Topology> {
        if text.len() > MAX_BYTES {
            return Err(Error::limit(format!("Pasted output is at most {} MiB.", MAX_BYTES >> 20)));
        }
        let mut reader = Reader::default();
        for (index, line) in lines(text).enumerate() {
            let placed = |error: Error| Error::new(error.kind, format!("Line {}: {}", index + 1, error.message));
            reader.line(&words(line)).map_err(placed)?;
        }
        match reader.topology.hosts.is_empty() {
            true => Err(Error::usage("No line is a node's row of `nodetool status` or `nodetool ring`.")),
            false => Ok(reader.topology),
        }
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Host)> {
        (1..).map(NodeId).zip(&self.hosts)
    }

    /// A `node` line for each host. A change to the ring that was under way is taken as not begun, or for a join as
    /// over.
    pub fn declarations(&self) -> String {
        let mut script =
            String::from(if self.partitioner == Partitioner::Random { "config partitioner random\n" } else { "" });
        for (id, host) in self.nodes() {
            let _ = write!(script, "node {id} dc={} rack={}", option(&host.datacenter), option(&host.rack));
            let tokens: Vec<String> = host.tokens.iter().map(Token::to_string).collect();
            let _ = match tokens.len() as u32 {
                listed if listed < host.num_tokens => write!(script, " num_tokens={}", host.num_tokens),
                _ => write!(script, " tokens={}", tokens.join(",")),
            };
            let _ = writeln!(script, " -- {}", host.address);
        }
        script.trim_end().into()
    }
}
