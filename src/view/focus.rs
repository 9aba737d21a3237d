//! What the visitor is looking at: a table, a key in it, a node, and whose belief of the ring.

use std::rc::Rc;

use super::contents::key_text;
use crate::cql::partition_key;
use crate::model::{DecoratedKey, Error, NodeId, Replication, Result, Table, TableId};
use crate::ring::Ring;
use crate::sim::World;

/// With no keyspace, the ring shows who owns each token.
const BY_TOKEN: &Replication = &Replication::Simple(1);

#[derive(Clone, Debug, Default)]
pub struct Focus {
    pub table: Option<Rc<Table>>,
    /// As typed.
    pub key: String,
    pub node: Option<NodeId>,
    /// The visitor chose that node. Until they do, the selection goes where a followed request does.
    pub pinned: bool,
    pub hover: Option<NodeId>,
    pub seen_by: Option<NodeId>,
    /// The open SSTable of the selected node.
    pub file: Option<u32>,
}

impl Focus {
    /// Lets go of whatever no longer exists, and takes hold of the first table and node where it has none.
    pub fn settle(&mut self, world: &World) {
        let same = self.table.as_ref().and_then(|table| world.schema().table_by_id(table.id));
        match same {
            Some(table) => self.table = Some(table.clone()),
            None => self.choose(world.schema().tables().next(), world),
        }
        if self.node.is_none_or(|node| world.machine(node).is_none()) {
            (self.node, self.file) = (world.machines().next().map(|machine| machine.id), None);
        }
        self.hover = self.hover.filter(|&node| world.machine(node).is_some());
        self.seen_by = self.seen_by.filter(|&node| world.node(node).is_some());
    }

    /// Turns to a table, with a key that suits it.
    pub fn choose(&mut self, table: Option<&Rc<Table>>, world: &World) {
        (self.table, self.file) = (table.cloned(), None);
        for example in ["alice", "1", "00000001-0000-1000-8000-000000000000"] {
            if let Some(table) = table.filter(|_| self.decorated(world).is_err()) {
                self.key = vec![example; table.partition_key().len()].join(":");
            }
        }
    }

    /// Turns to what a followed request is about.
    pub fn follow(&mut self, table: TableId, key: &DecoratedKey, world: &World) {
        if let Some(table) = world.schema().table_by_id(table) {
            self.file = self.file.filter(|_| self.table.as_ref().is_some_and(|old| old.id == table.id));
            self.table = Some(table.clone());
            if self.decorated(world).ok().as_ref() != Some(key) {
                self.key = key_text(table, key);
            }
        }
    }

    pub fn require_table(&self) -> Result<&Rc<Table>> {
        self.table.as_ref().ok_or_else(|| Error::usage(t!("There is no table yet. Create one in the console.")))
    }

    pub fn decorated(&self, world: &World) -> Result<DecoratedKey> {
        let table = self.require_table()?;
        if self.key.is_empty() {
            return Err(Error::usage(t!("Type a key first.")));
        }
        Ok(world.ring().partitioner().decorate(partition_key(table, &self.key)?))
    }

    pub fn replication<'a>(&self, world: &'a World) -> &'a Replication {
        let keyspace = self.table.as_ref().and_then(|table| world.schema().keyspace(&table.keyspace));
        keyspace.map_or(BY_TOKEN, |keyspace| &keyspace.replication)
    }

    pub fn ring<'a>(&self, world: &'a World) -> &'a Rc<Ring> {
        self.seen_by.and_then(|node| world.node(node)).map_or(world.ring(), |node| node.ring())
    }
}
