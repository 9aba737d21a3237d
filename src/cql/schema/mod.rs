//! Statements that change or describe the schema. Each change comes to a list of edits.

mod compaction;
mod describe;
mod index;
mod keyspace;
mod options;
mod table;
mod types;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::syntax::{Path, Properties, Property, SchemaChange, StringLiteral};
use super::{Env, Plan, error, invalid, joined, limits, system};
use crate::model::{Definition, Edit, Error, ErrorKind, Result, Schema, Table};

pub use describe::describe;
pub use index::index_options;
pub use keyspace::replication_map;
pub use options::described_options;
pub use table::define_table;
pub use types::{check_type, resolve_type};

pub type Options = BTreeMap<String, String>;

/// What a change is aimed at.
struct Target<'a> {
    /// As written.
    path: &'a Path,
    keyspace: &'a str,
    name: &'a str,
    /// IF EXISTS or IF NOT EXISTS.
    lenient: bool,
}

impl Target<'_> {
    /// No edits under IF [NOT] EXISTS, and otherwise the error.
    fn excuse(&self, error: Error) -> Result<Vec<Edit>> {
        if self.lenient { Ok(Vec::new()) } else { Err(error) }
    }

    fn check_keyspace(&self, env: &Env) -> Result<()> {
        env.schema
            .keyspace(self.keyspace)
            .map(drop)
            .ok_or_else(|| invalid!("Keyspace '{}' doesn't exist", self.keyspace))
    }
}

pub fn change(path: &Path, lenient: bool, change: &SchemaChange, env: &mut Env) -> Result<Plan> {
    let (keyspace, name) = (env.keyspace_of(path)?, &*path.name);
    let is_stored = env.schema.keyspace(keyspace).is_some();
    if system::is_system(keyspace) && !(is_stored && matches!(change, SchemaChange::AlterKeyspace(_))) {
        return Err(match change {
            SchemaChange::AlterKeyspace(_) if system::is_replicated(keyspace) => Error::not_simulated(format!(
                "The tables of {keyspace} are not simulated, so it has no replication to change"
            )),
            SchemaChange::CreateKeyspace(_) => invalid!("System keyspace '{keyspace}' is not user-modifiable"),
            SchemaChange::DropKeyspace if system::is_replicated(keyspace) => {
                error(ErrorKind::Unauthorized, format_args!("Cannot DROP <keyspace {keyspace}>"))
            }
            SchemaChange::CreateTable(_) if system::is_replicated(keyspace) => {
                error(ErrorKind::Unauthorized, format_args!("Cannot CREATE <all tables in {keyspace}>"))
            }
            _ => error(ErrorKind::Unauthorized, format_args!("{keyspace} keyspace is not user-modifiable.")),
        });
    }
    let target = &Target { path, keyspace, name, lenient };
    let edits = match change {
        SchemaChange::CreateKeyspace(properties) => keyspace::create(target, properties, env),
        SchemaChange::AlterKeyspace(properties) => keyspace::alter(target, properties, env),
        SchemaChange::DropKeyspace => keyspace::drop(target, env),
        SchemaChange::CreateTable(definition) => table::create(target, definition, env),
        SchemaChange::AlterTable(alteration, lenient) => table::alter(target, alteration, *lenient, env),
        SchemaChange::DropTable => match env.schema.table(keyspace, name) {
            Some(table) => Ok(vec![Edit::Drop(Definition::Table(table.clone()))]),
            None => target.excuse(invalid!("Table '{keyspace}.{name}' doesn't exist")),
        },
        SchemaChange::CreateType(fields) => types::create(target, fields, env),
        SchemaChange::AlterType(alteration, lenient) => types::alter(target, alteration, *lenient, env),
        SchemaChange::DropType => types::drop(target, env),
        SchemaChange::CreateIndex(definition) => index::create(target, definition, env),
        SchemaChange::DropIndex => index::drop(target, env),
    }?;
    if edits.is_empty() {
        return Ok(Plan::Nothing);
    }
    let schema = env.schema.edited(edits, env.wall);
    // Changes made at once on several nodes can pass a limit together. Such a schema may still shrink.
    let (before, after) = (sizes(env.schema), sizes(&schema));
    for (index, limit) in [limits::DEFINITIONS, limits::SCHEMA_COLUMNS].iter().enumerate() {
        if after[index] > before[index] {
            limit.check(after[index])?;
        }
    }
    Ok(Plan::Schema(Rc::new(schema)))
}

/// How many definitions and how many columns.
fn sizes(schema: &Schema) -> [usize; 2] {
    let definitions = schema.keyspaces().len() + schema.tables().len() + schema.user_types().len();
    [definitions, schema.tables().map(|table| table.columns.len()).sum()]
}

fn put_table(table: Table) -> Vec<Edit> {
    vec![Edit::Put(Definition::Table(Rc::new(table)))]
}

/// Keyspaces, tables and indexes become names of files.
fn is_file_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn syntax(message: std::fmt::Arguments) -> Error {
    error(ErrorKind::Syntax, message)
}

fn check_known(properties: &Properties, is_known: &dyn Fn(&str) -> bool) -> Result<()> {
    match properties.iter().find(|(name, _)| !is_known(name)) {
        Some((name, _)) => Err(syntax(format_args!("Unknown property '{name}'"))),
        None => Ok(()),
    }
}

impl Property {
    fn text(&self, name: &str) -> Result<&str> {
        match self {
            Self::Simple(text) => Ok(text),
            Self::Map(_) => Err(syntax(format_args!("Invalid value for property '{name}'. It should be a string"))),
        }
    }

    fn map(&self, name: &str) -> Result<Options> {
        match self {
            Self::Map(map) => Ok(map.clone()),
            Self::Simple(_) => Err(syntax(format_args!("Invalid value for property '{name}'. It should be a map."))),
        }
    }

    fn flag(&self, name: &str) -> Result<bool> {
        match &*self.text(name)?.to_ascii_lowercase() {
            "1" | "true" | "yes" => Ok(true),
            "0" | "false" | "no" => Ok(false),
            _ => Err(syntax(format_args!(
                "Invalid boolean value {} for '{name}'. Positive values can be '1', 'true' or 'yes'. Negative values \
                 can be '0', 'false' or 'no'.",
                self.text(name)?
            ))),
        }
    }
}

/// `collect` would compile a sort of its own for every caller.
fn options_of(entries: &mut dyn Iterator<Item = (&str, String)>) -> Options {
    let mut options = Options::new();
    entries.for_each(|(name, value)| drop(options.insert(name.into(), value)));
    options
}

/// A map of text as CQL.
pub fn map_literal(options: &Options) -> String {
    format!(
        "{{{}}}",
        joined(options.iter().map(|(key, value)| format!("{}: {}", StringLiteral(key), StringLiteral(value))))
    )
}
