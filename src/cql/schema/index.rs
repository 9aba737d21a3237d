//! CREATE and DROP INDEX, plain and storage-attached.

use std::rc::Rc;

use super::{Options, Target, check_known, is_file_name, put_table};
use crate::cql::restrictions::holds_duration;
use crate::cql::syntax::{IndexDefinition, Quoted};
use crate::cql::value::part_type;
use crate::cql::{Env, bail, column_index, ensure, invalid, misconfigured};
use crate::model::{Column, ColumnKind, Edit, Error, Index, IndexTarget, Result, Schema, Table, Type};

const SAI_NAMES: [&str; 3] = ["sai", "StorageAttachedIndex", "org.apache.cassandra.index.sai.StorageAttachedIndex"];

fn target_word(target: IndexTarget) -> &'static str {
    ["", "full", "values", "keys", "entries"][target as usize]
}

/// The `options` of `system_schema.indexes`: the index's own, its target and its class.
pub fn index_options(table: &Table, index: &Index) -> Options {
    let column = Quoted(table.column_by_id(index.column).map_or("", |column| &column.name));
    let target = if index.target == IndexTarget::Simple {
        column.to_string()
    } else {
        format!("{}({column})", target_word(index.target))
    };
    let mut options = index.options.clone();
    options.insert("target".into(), target);
    options.extend(index.class.as_ref().map(|class| ("class_name".into(), class.to_string())));
    options
}

pub(super) fn find<'s>(schema: &'s Schema, keyspace: &str, name: &str) -> Option<(&'s Rc<Table>, &'s Rc<Index>)> {
    let tables = schema.tables().filter(|table| *table.keyspace == *keyspace);
    tables
        .flat_map(|table| table.indexes.iter().map(move |index| (table, index)))
        .find(|(_, index)| *index.name == *name)
}

/// The class of a storage-attached index, and its options.
fn implementation(definition: &IndexDefinition) -> Result<(Option<Rc<str>>, Options)> {
    check_known(&definition.properties, &|name| name == "options")?;
    let options = definition.properties.first().map(|(name, value)| value.map(name)).transpose()?.unwrap_or_default();
    match definition.class.as_deref().filter(|class| !class.eq_ignore_ascii_case("legacy_local_table")) {
        None if definition.custom => Err(misconfigured!("Unable to find custom indexer class 'legacy_local_table'")),
        None if !definition.properties.is_empty() => bail!("Cannot specify options for a non-CUSTOM index"),
        None => Ok((None, options)),
        Some(class) if SAI_NAMES.iter().any(|known| known.eq_ignore_ascii_case(class)) => {
            Ok((Some(class.into()), options))
        }
        Some(class) if class.ends_with("SASIIndex") => Err(Error::not_simulated("SASI indexes are not simulated")),
        Some(class) => Err(misconfigured!("Unable to find custom indexer class '{class}'")),
    }
}

pub(super) fn create(target: &Target, definition: &IndexDefinition, env: &Env) -> Result<Vec<Edit>> {
    let (class, options) = implementation(definition)?;
    target.check_keyspace(env)?;
    let Some(table) = env.schema.table(target.keyspace, target.name) else {
        bail!("Table '{}' doesn't exist", target.name)
    };
    let is_taken = |name: &str| find(env.schema, target.keyspace, name).is_some();
    if let Some(name) = definition.name.as_ref().filter(|name| is_taken(name)) {
        return target.excuse(invalid!("Index '{name}' already exists"));
    }
    ensure!(!table.is_counter(), "Secondary indexes on counter tables aren't supported");
    let (column, wanted) = match (&definition.targets[..], &class) {
        ([(name, wanted)], _) => (&table.columns[column_index(table, name)?], *wanted),
        (all, Some(_)) => bail!(
            "A storage-attached index cannot be created over multiple columns: {}",
            crate::cql::joined(all.iter().map(|(name, _)| name.to_string()))
        ),
        ([], _) => bail!("Only CUSTOM indexes can be created without specifying a target column"),
        _ => bail!("Only CUSTOM indexes support multiple columns"),
    };
    let wanted = if wanted == IndexTarget::Simple && column.ty.is_collection() { IndexTarget::Values } else { wanted };
    check_target(table, column, wanted)?;
    let name = definition.name.as_deref().map_or_else(|| default_name(table, column, &is_taken), str::to_string);
    let index = Index { name: name.as_str().into(), column: column.id, target: wanted, class, options };
    let rival = table.indexes.iter().find(|other| {
        (other.column, other.target, other.class.is_some()) == (column.id, wanted, index.class.is_some())
    });
    if let Some(rival) = rival {
        ensure!(
            rival.options == index.options,
            "Cannot create more than one storage-attached index on the same column: {}",
            column.name
        );
        return target.excuse(invalid!("Index {name} is a duplicate of existing index {}", rival.name));
    }
    if !is_file_name(&name) {
        return Err(misconfigured!("Illegal index name {name}"));
    }
    if index.class.is_some() {
        check_attached(column, &index)?;
    }
    let mut table = (**table).clone();
    table.indexes.insert(table.indexes.partition_point(|other| other.name < index.name), Rc::new(index));
    Ok(put_table(table))
}

fn default_name(table: &Table, column: &Column, is_taken: &dyn Fn(&str) -> bool) -> String {
    let base =
        format!("{}_{}_idx", table.name, column.name).replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "");
    let numbered = (1..u32::MAX).map(|number| format!("{base}_{number}"));
    [base.clone()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

fn check_target(table: &Table, column: &Column, target: IndexTarget) -> Result<()> {
    let (Column { name, ty, .. }, word) = (column, target_word(target));
    if let Some(holder) = holds_duration(ty) {
        bail!("Secondary indexes are not supported on {holder}");
    }
    ensure!(
        column.kind != ColumnKind::PartitionKey || table.partition_key().len() > 1,
        "Cannot create secondary index on the only partition key column {name}"
    );
    match (ty.is_collection() && !ty.is_multi_cell(), target) {
        (true, IndexTarget::Full) => {}
        (true, _) => bail!(
            "Cannot create {word}() index on frozen column {name}. Frozen collections are immutable and must be \
             fully indexed by using the 'full({})' modifier",
            Quoted(name)
        ),
        (_, IndexTarget::Full) => bail!("full() indexes can only be created on frozen collections"),
        (_, IndexTarget::Simple) => ensure!(!ty.is_multi_cell(), "Cannot create index on non-frozen UDT column {name}"),
        _ if !ty.is_collection() => {
            bail!("Cannot create {word}() index on {name}. Non-collection columns only support simple indexes")
        }
        (_, IndexTarget::Values) => {}
        _ => ensure!(matches!(ty, Type::Map(..)), "Cannot create index on {word} of column {name} with non-map type"),
    }
    Ok(())
}

fn check_attached(column: &Column, index: &Index) -> Result<()> {
    let term = match index.target {
        IndexTarget::Keys => part_type(&column.ty, 0),
        IndexTarget::Values | IndexTarget::Entries => part_type(&column.ty, 1),
        _ => None,
    };
    let term = term.unwrap_or(&column.ty);
    if matches!(term, Type::Vector(..)) {
        return Err(Error::not_simulated("Vector search is not simulated"));
    }
    ensure!(*term != Type::Blob, "Unsupported type: blob");
    for (option, value) in &index.options {
        if !matches!(&**option, "case_sensitive" | "normalize" | "ascii") {
            return Err(misconfigured!("Properties specified [{option}] are not understood by StorageAttachedIndex"));
        }
        ensure!(matches!(term, Type::Text | Type::Ascii), "CQL type {term} cannot be analyzed.");
        ensure!(
            ["true", "false"].contains(&&*value.to_ascii_lowercase()),
            "Illegal value for boolean option '{option}': {value}"
        );
    }
    Ok(())
}

pub(super) fn drop(target: &Target, env: &Env) -> Result<Vec<Edit>> {
    let Some((table, index)) = find(env.schema, target.keyspace, target.name) else {
        return target.excuse(invalid!("Index '{}.{}' doesn't exist'", target.keyspace, target.name));
    };
    let mut table = (**table).clone();
    table.indexes.retain(|other| other != index);
    Ok(put_table(table))
}
