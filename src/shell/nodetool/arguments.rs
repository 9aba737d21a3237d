//! A tool's options and arguments, and what they name.

use std::rc::Rc;

use super::Call;
use crate::cql;
use crate::model::{Error, Keyspace, NodeId, Result, Table, TableId};
use crate::node::Node;
use crate::shell::words::{named_nodes, unquoted};
use crate::sim::{Settings, World};

#[derive(Debug, Default)]
pub struct Arguments<'a> {
    /// Each under the first of its names, with its value or nothing.
    options: Vec<(String, &'a str)>,
    pub plain: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// `known` lists options as `-t|--tag=`, where `=` marks one that takes a value. `--` ends the options.
    /// A leading `!` marks one that the real tool has and we do not.
    pub fn parse(words: &[&'a str], known: &str, allow_unknown: bool) -> Result<Arguments<'a>> {
        let (mut arguments, mut words) = (Arguments::default(), words.iter().copied());
        while let Some(word) = words.next() {
            let (name, attached) =
                word.split_once('=').map_or((word, None), |(name, value)| (name, Some(unquoted(value))));
            let names_it = |option: &&str| option.trim_matches(['!', '=']).split('|').any(|alias| alias == name);
            if word == "--" {
                arguments.plain.extend(&mut words);
            } else if ["|", ">", ">>", "&&"].contains(&word) {
                return Err(Error::not_simulated(format!("There is no shell here, and so no `{word}`.")));
            } else if let Some(option) = known.split_whitespace().find(names_it) {
                if option.starts_with('!') {
                    return Err(Error::not_simulated(format!("The option {name} is not simulated.")));
                }
                let missing = || Error::usage(format!("Required values for option '{name}' not provided"));
                let value =
                    if option.ends_with('=') { attached.or_else(|| words.next()).ok_or_else(missing)? } else { "" };
                arguments.options.push((option.split(['|', '=']).next().unwrap_or_default().into(), value));
            } else if allow_unknown || !word.starts_with('-') || word[1..].starts_with(|c: char| c.is_ascii_digit()) {
                arguments.plain.push(word);
            } else {
                return Err(Error::usage(format!("Found unexpected parameters: [{word}]")));
            }
        }
        Ok(arguments)
    }

    pub fn values(&self, option: &str) -> Vec<&'a str> {
        self.options.iter().filter(|(name, _)| name == option).map(|(_, value)| *value).collect()
    }

    pub fn value(&self, option: &str) -> Option<&'a str> {
        self.values(option).pop()
    }

    pub fn has(&self, option: &str) -> bool {
        self.value(option).is_some()
    }
}

/// Those that `-h` names, else the pinned coordinator, else the first running node.
pub fn hosts(arguments: &Arguments, settings: &Settings, world: &World) -> Result<Vec<NodeId>> {
    match arguments.value("-h") {
        None => Ok(vec![settings.via.or(world.nodes().next().map(Node::id)).unwrap_or(NodeId(1))]),
        Some(name) => named_nodes(name, world).filter(|hosts| !hosts.is_empty()).ok_or_else(|| {
            Error::usage(format!(
                "Unknown host '{name}'. Name a node such as n1 or 127.0.0.1, a datacenter, a rack or all."
            ))
        }),
    }
}

impl<'a> Call<'a> {
    pub(super) fn argument(&self, index: usize) -> Option<&'a str> {
        self.arguments.plain.get(index).copied()
    }

    pub(super) fn keyspace(&self, name: &str) -> Result<&'a Rc<Keyspace>> {
        self.keyspace_or(name, Error::usage(format!("Keyspace [{name}] does not exist.")))
    }

    /// Each command has its own words for a keyspace that is `unknown`.
    pub(super) fn keyspace_or(&self, name: &str, unknown: Error) -> Result<&'a Rc<Keyspace>> {
        match self.node.schema().keyspace(name) {
            Some(keyspace) => Ok(keyspace),
            None if cql::is_system(name) => {
                Err(Error::not_simulated(format!("The keyspace {name} has no files or replicas here.")))
            }
            None => Err(unknown),
        }
    }

    /// `[KEYSPACE [TABLE]...]`
    pub(super) fn tables_in(&self, names: &[&str]) -> Result<Vec<&'a Rc<Table>>> {
        let schema = self.node.schema();
        let Some((keyspace, names)) = names.split_first() else { return Ok(schema.tables().collect()) };
        self.keyspace(keyspace)?;
        if names.is_empty() {
            return Ok(schema.tables().filter(|table| *table.keyspace == **keyspace).collect());
        }
        let unknown = |name| Error::refused(format!("Unknown keyspace/cf pair ({keyspace}.{name})"));
        names.iter().map(|name| schema.table(keyspace, name).ok_or_else(|| unknown(name))).collect()
    }

    pub(super) fn table_ids(&self) -> Result<Vec<TableId>> {
        Ok(self.tables_in(&self.arguments.plain)?.iter().map(|table| table.id).collect())
    }

    /// `KEYSPACE TABLE`, which the command must have been checked to have.
    pub(super) fn table(&self) -> Result<&'a Rc<Table>> {
        let (keyspace, name) = (&self.keyspace(self.arguments.plain[0])?.name, self.arguments.plain[1]);
        let unknown = || Error::usage(format!("Unknown table '{name}' in keyspace '{keyspace}'"));
        self.node.schema().table(keyspace, name).ok_or_else(unknown)
    }

    /// A node by name, address or host id.
    pub(super) fn endpoint(&self, name: &str) -> Result<NodeId> {
        let by_host_id = || self.node.gossiper().endpoints().find(|(_, states)| states.host_id().to_string() == name);
        NodeId::parse(name)
            .or_else(|| by_host_id().map(|(id, _)| id))
            .ok_or_else(|| Error::refused("Host ID not found."))
    }
}
