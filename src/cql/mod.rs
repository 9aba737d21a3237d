//! CQL: text to statement to plan, and the shaping of results.
//!
//! [`parse`] needs no schema. [`plan`] checks a statement against one as Cassandra 5.0 does, in its order and with its
//! messages, and says what is left to do. Plans do no I/O: they hand out read commands and mutations, and the
//! coordinator carries them.

mod expr;
mod keys;
mod limits;
mod read;
mod restrictions;
mod rows;
mod schema;
mod syntax;
mod system;
#[cfg(test)]
mod tests;
pub mod value;
mod write;

use std::rc::Rc;

use uuid::Uuid;

use crate::model::{
    Bytes, Consistency, Error, ErrorKind, Location, NodeId, Random, Result, Schema, Table, Timestamp, Token, arrange,
    sorted_indices,
};
use crate::ring::Partitioner;
use syntax::{Body, Path};

pub use keys::{cell_parts, cell_text, clustering_text, key_text, partition_key, query_text, routing};
pub use limits::Limit;
pub use read::Select;
pub use rows::{ColumnSpec, Rows};
pub use syntax::{
    HASH_NOTE, Quoted, Role, RoleVerb, Statement, StringLiteral, conceal_passwords, curly_length, is_keyword, parse,
};
pub use system::is_system;
pub use write::{Conditional, Write};

/// The release whose behaviour was recorded, which `system.local` reports.
pub const RELEASE_VERSION: &str = "5.0.9";
pub const CQL_VERSION: &str = "3.4.7";

/// Twenty years.
const MAX_TTL: u32 = 630_720_000;

/// What a coordinator knows when a statement arrives.
pub struct Env<'a> {
    pub schema: &'a Schema,
    pub partitioner: Partitioner,
    pub keyspace: Option<&'a str>,
    /// For writes without USING TIMESTAMP.
    pub timestamp: Timestamp,
    /// The coordinator's clock.
    pub wall: Timestamp,
    pub random: &'a mut Random,
    pub consistency: Consistency,
    pub page_size: Option<u32>,
    pub cluster: &'a dyn ClusterInfo,
    pub warnings: &'a mut Vec<String>,
}

/// The cluster as the coordinator believes it to be.
pub trait ClusterInfo {
    fn cluster_name(&self) -> &str;
    fn local(&self) -> NodeInfo;
    fn peers(&self) -> Vec<NodeInfo>;
}

#[derive(Clone, Debug)]
pub struct NodeInfo {
    pub id: NodeId,
    pub location: Location,
    pub host_id: Uuid,
    pub tokens: Rc<[Token]>,
    pub schema_version: Uuid,
    pub generation: u32,
}

#[derive(Clone, Debug)]
pub enum Plan {
    Use(Rc<str>),
    /// The schema after the change.
    Schema(Rc<Schema>),
    /// IF EXISTS or IF NOT EXISTS left nothing to do.
    Nothing,
    /// The answer from a system table, or to DESCRIBE.
    Rows(Rows),
    Truncate(Rc<Table>),
    Select(Box<Select>),
    Write(Write),
    Conditional(Box<Conditional>),
    Role(Role),
}

pub fn plan(statement: &Statement, env: &mut Env) -> Result<Plan> {
    env.warnings.extend(statement.notes.iter().map(|note| note.to_string()));
    match &statement.body {
        Body::Select(query)
            if system::is_system(env.keyspace_of(&query.table)?) && env.table(&query.table).is_err() =>
        {
            system::select(query, env).map(Plan::Rows)
        }
        Body::Select(query) => Select::plan(query, env.table(&query.table)?, env).map(Plan::Select),
        Body::Modify(modify) => write::plan_single(modify, env),
        Body::Batch(batch) => write::plan_batch(batch, env),
        Body::Role(role) => Ok(Plan::Role(Role::clone(role))),
        Body::Truncate(path) => env.table(path).map(|table| Plan::Truncate(table.clone())),
        Body::Schema(path, lenient, change) => schema::change(path, *lenient, change, env),
        Body::Describe(describe) => schema::describe(describe, env).map(Plan::Rows),
        Body::Use(name) if env.schema.keyspace(name).is_some() || system::is_system(name) => {
            Ok(Plan::Use(Rc::from(&**name)))
        }
        Body::Use(name) => bail!("Keyspace '{name}' does not exist"),
    }
}

impl Statement {
    pub fn changes_schema(&self) -> bool {
        matches!(self.body, Body::Schema(..))
    }

    /// The keyspace whose options it sets, and whether it creates that.
    pub fn keyspace_defined(&self) -> Option<(&str, bool)> {
        let Body::Schema(path, _, change) = &self.body else { return None };
        let creates = matches!(**change, syntax::SchemaChange::CreateKeyspace(_));
        (creates || matches!(**change, syntax::SchemaChange::AlterKeyspace(_))).then_some((&path.name, creates))
    }
}

impl<'a> Env<'a> {
    fn keyspace_of<'p>(&self, path: &'p Path) -> Result<&'p str>
    where
        'a: 'p,
    {
        path.keyspace.as_deref().or(self.keyspace).ok_or_else(|| {
            invalid!("No keyspace has been specified. USE a keyspace, or explicitly specify keyspace.tablename")
        })
    }

    /// A table that users may write to.
    fn table(&self, path: &Path) -> Result<&'a Rc<Table>> {
        let keyspace = self.keyspace_of(path)?;
        self.schema.table(keyspace, &path.name).ok_or_else(|| match self.schema.keyspace(keyspace) {
            Some(_) => invalid!("table {} does not exist", path.name),
            None if system::is_system(keyspace) => Error::not_simulated("Writing to system tables is not simulated"),
            None => invalid!("keyspace {keyspace} does not exist"),
        })
    }
}

/// The position of a column in [`Table::columns`], by which this layer refers to it.
fn column_index(table: &Table, name: &str) -> Result<usize> {
    table.columns.iter().position(|column| *column.name == *name).ok_or_else(|| {
        let [name, keyspace, table] = [name, &table.keyspace, &table.name].map(syntax::Quoted);
        invalid!("Undefined column name {name} in table {keyspace}.{table}")
    })
}

fn joined(mut items: impl Iterator<Item = String>) -> String {
    // Compiled once, and not for every kind of iterator.
    #[inline(never)]
    fn join(next: &mut dyn FnMut() -> Option<String>) -> String {
        std::iter::from_fn(next).collect::<Vec<_>>().join(", ")
    }
    join(&mut || items.next())
}

/// The positions of `keys` in rising order, ties as they came.
fn sorted_positions(keys: &[Bytes]) -> Vec<usize> {
    sorted_indices(keys.len(), &|a, b| keys[a].cmp(&keys[b]))
}

/// The items in the order of their keys.
fn sorted_by<T>(mut items: Vec<T>, mut key: impl FnMut(&T) -> Bytes) -> Vec<T> {
    if items.len() > 1 {
        let positions = positions_by(items.len(), &mut |index| key(&items[index]));
        arrange(positions, &mut |a, b| items.swap(a, b));
    }
    items
}

#[inline(never)]
fn positions_by(count: usize, key: &mut dyn FnMut(usize) -> Bytes) -> Vec<usize> {
    sorted_positions(&(0..count).map(key).collect::<Vec<_>>())
}

/// Sorted, and each only once.
fn distinct(items: Vec<Bytes>) -> Vec<Bytes> {
    let mut items = sorted_by(items, Bytes::clone);
    items.dedup();
    items
}

/// Out of line, because there are hundreds of messages and each is rare.
#[cold]
#[inline(never)]
fn error(kind: ErrorKind, message: std::fmt::Arguments) -> Error {
    Error::new(kind, message.to_string())
}

/// Puts Cassandra's words in place of an error's own, unless it names a limit.
fn reworded(error: Error, message: impl FnOnce(&str) -> Error) -> Error {
    if error.kind == ErrorKind::LimitExceeded { error } else { message(&error.message) }
}

macro_rules! invalid {
    ($($message:tt)+) => { $crate::cql::error($crate::model::ErrorKind::InvalidRequest, format_args!($($message)+)) };
}

macro_rules! misconfigured {
    ($($message:tt)+) => { $crate::cql::error($crate::model::ErrorKind::Configuration, format_args!($($message)+)) };
}

macro_rules! bail {
    ($($message:tt)+) => { return Err($crate::cql::invalid!($($message)+)) };
}

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => $crate::cql::bail!($($message)+),
        }
    };
}

use {bail, ensure, invalid, misconfigured};
