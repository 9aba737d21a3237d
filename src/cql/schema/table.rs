//! CREATE and ALTER TABLE.

use super::{Target, is_file_name, options, put_table, resolve_type};
use crate::cql::limits::COLUMNS;
use crate::cql::syntax::{Alteration, ColumnDefinition, Quoted, TableDefinition, Text};
use crate::cql::{Env, bail, column_index, ensure, error, invalid, joined, misconfigured};
use crate::model::{Column, ColumnKind, Edit, ErrorKind, Result, Schema, Table, TableId, Type};

const MAX_NAME_LENGTH: usize = 222;
const NEEDS_CLUSTERING: &str =
    "Static columns are only useful (and thus allowed) if the table has at least one clustering column";
const NESTED_COLLECTION: &str = "Non-frozen UDTs with nested non-frozen collections are not supported";

pub(super) fn create(target: &Target, definition: &TableDefinition, env: &mut Env) -> Result<Vec<Edit>> {
    let Target { keyspace, name, .. } = *target;
    COLUMNS.check(definition.columns.len())?;
    for (index, column) in definition.columns.iter().enumerate() {
        let is_new = definition.columns[..index].iter().all(|earlier| earlier.name != column.name);
        ensure!(is_new, "Duplicate column '{}' declaration for table '{name}'", column.name);
    }
    ensure!(
        definition.primary_keys.len() < 2,
        "Multiple PRIMARY KEY specified for table '{}' (exactly one required)",
        target.path
    );
    ensure!(
        !definition.primary_keys.is_empty(),
        "No PRIMARY KEY specifed for table '{}' (exactly one required)",
        target.path
    );
    target.check_keyspace(env)?;
    if env.schema.table(keyspace, name).is_some() {
        return target
            .excuse(error(ErrorKind::AlreadyExists, format_args!("Table '{keyspace}.{name}' already exists")));
    }
    let mut table = Table::new(TableId(env.random.uuid()), keyspace, name);
    options::apply(&mut table, &definition.properties, true, env.warnings)?;
    if let Some(other) = env.schema.table_by_id(table.id) {
        return Err(error(
            ErrorKind::AlreadyExists,
            format_args!("Table '{}.{}' already exists", other.keyspace, other.name),
        ));
    }
    define_table(&mut table, definition, env.schema)?;
    if !is_file_name(name) {
        return Err(misconfigured!(
            "{keyspace}.{name}: Table name must not be empty or not contain non-alphanumeric-underscore \
             characters (got \"{name}\")"
        ));
    }
    ensure!(
        name.len() <= MAX_NAME_LENGTH,
        "Table name must not be more than {MAX_NAME_LENGTH} characters long (got {} characters for \"{name}\")",
        name.len()
    );
    Ok(put_table(table))
}

fn check_default_ttl(table: &Table) -> Result<()> {
    let expires = table.params.default_time_to_live > 0;
    ensure!(!table.is_counter() || !expires, "Cannot set default_time_to_live on a table with counters");
    Ok(())
}

fn nests_collection(ty: &Type) -> bool {
    matches!(ty, Type::User(user) if user.fields.iter().any(|(_, field)| field.is_multi_cell()))
}

/// Gives a new table its columns, from a definition with exactly one primary key.
pub fn define_table(table: &mut Table, definition: &TableDefinition, schema: &Schema) -> Result<()> {
    let types = definition.columns.iter().map(|column| resolve_type(&column.ty, &table.keyspace, schema));
    let types = types.collect::<Result<Vec<Type>>>()?;
    ensure!(!types.iter().any(nests_collection), "{NESTED_COLLECTION}");
    let (partition_key, clustering) = &definition.primary_keys[0];
    for (position, name) in partition_key.iter().chain(clustering).enumerate() {
        let Some(index) = definition.columns.iter().position(|column| column.name == *name) else {
            bail!("Unknown column '{name}' referenced in PRIMARY KEY for table '{}'", table.name)
        };
        let ty = &types[index];
        ensure!(
            column_index(table, name).is_err(),
            "Duplicate column '{name}' in PRIMARY KEY clause for table '{}'",
            table.name
        );
        ensure!(
            !matches!(ty, Type::User(_)),
            "Invalid non-frozen user-defined type \"{}.{ty}\" for PRIMARY KEY column '{name}'",
            table.keyspace
        );
        ensure!(!ty.is_multi_cell(), "Invalid non-frozen collection type {ty} for PRIMARY KEY column '{name}'");
        ensure!(*ty != Type::Counter, "counter type is not supported for PRIMARY KEY column '{name}'");
        ensure!(
            !ty.any(&|part| *part == Type::Duration),
            "duration type is not supported for PRIMARY KEY column '{name}'"
        );
        ensure!(!definition.columns[index].is_static, "Static column '{name}' cannot be part of the PRIMARY KEY");
        let kind = if position < partition_key.len() { ColumnKind::PartitionKey } else { ColumnKind::Clustering };
        table.add_column(name, kind, ty.clone()).descending = definition.order.contains(&(name.clone(), true));
    }
    check_order(&definition.order, clustering, &table.name)?;
    for (column, ty) in definition.columns.iter().zip(types) {
        ensure!(!column.is_static || !clustering.is_empty(), "{NEEDS_CLUSTERING}");
        if !partition_key.contains(&column.name) && !clustering.contains(&column.name) {
            table.add_column(&column.name, kind_of(column), ty);
        }
    }
    ensure!(!mixes_counters(table), "Cannot mix counter and non counter columns in the same table");
    check_default_ttl(table)
}

fn kind_of(column: &ColumnDefinition) -> ColumnKind {
    if column.is_static { ColumnKind::Static } else { ColumnKind::Regular }
}

fn mixes_counters(table: &Table) -> bool {
    table.columns.iter().any(|column| !column.is_primary_key() && (column.ty == Type::Counter) != table.is_counter())
}

fn check_order(order: &[(Text, bool)], clustering: &[Text], table: &str) -> Result<()> {
    let named = |name: &Text, among: &[(Text, bool)]| among.iter().any(|(known, _)| known == name);
    COLUMNS.check(order.len())?;
    for (index, (name, _)) in order.iter().enumerate() {
        ensure!(
            !named(name, &order[..index]),
            "Duplicate column '{name}' in CLUSTERING ORDER BY clause for table '{table}'"
        );
    }
    let strangers =
        joined(order.iter().filter(|(name, _)| !clustering.contains(name)).map(|(name, _)| name.to_string()));
    ensure!(
        strangers.is_empty(),
        "Only clustering key columns can be defined in CLUSTERING ORDER directive: [{strangers}] are not \
         clustering columns"
    );
    if let Some(((given, _), expected)) = order.iter().zip(clustering).find(|((given, _), expected)| given != *expected)
    {
        ensure!(named(expected, order), "Missing CLUSTERING ORDER for column {expected}");
        bail!(
            "The order of columns in the CLUSTERING ORDER directive must match that of the clustering columns \
             ({expected} must appear before {given})"
        );
    }
    Ok(())
}

pub(super) fn alter(target: &Target, alteration: &Alteration, lenient: bool, env: &mut Env) -> Result<Vec<Edit>> {
    let Some(old) = env.schema.table(target.keyspace, target.name) else {
        return target.excuse(invalid!("Table '{}.{}' doesn't exist", target.keyspace, target.name));
    };
    let mut table = (**old).clone();
    let full_name = format!("{}.{}", Quoted(target.keyspace), Quoted(target.name));
    match alteration {
        Alteration::Add(columns) => {
            columns.iter().try_for_each(|column| add(&mut table, column, lenient, env.schema))?
        }
        Alteration::Drop(names) => {
            for name in names {
                match column_index(&table, name) {
                    Ok(index) => {
                        let column = table.columns.remove(index);
                        ensure!(!column.is_primary_key(), "Cannot drop PRIMARY KEY column {name}");
                        ensure!(
                            !matches!(column.ty, Type::User(_)),
                            "Cannot drop non-frozen column {name} of user type {}",
                            column.ty
                        );
                        check_unindexed(&table, &column, "Cannot drop")?;
                        table.dropped_columns.push((column, env.wall));
                    }
                    Err(_) => ensure!(lenient, "Column {name} was not found in table '{full_name}'"),
                }
            }
        }
        Alteration::Rename(renamings) => {
            for (from, to) in renamings {
                // Cassandra 5.0 refuses an unknown column here even under IF EXISTS.
                let index = column_index(&table, from)?;
                ensure!(table.columns[index].is_primary_key(), "Cannot rename non PRIMARY KEY column {from}");
                ensure!(
                    column_index(&table, to).is_err(),
                    "Cannot rename column {from} to {to} in table '{full_name}'; another column with that name \
                     already exists"
                );
                check_unindexed(&table, &table.columns[index], "Can't rename")?;
                table.columns[index].name = (**to).into();
            }
        }
        Alteration::Retype => bail!("Altering column types is no longer supported"),
        Alteration::With(properties) => {
            options::apply(&mut table, properties, false, env.warnings)?;
            check_default_ttl(&table)?;
        }
    }
    Ok(if table == **old { Vec::new() } else { put_table(table) })
}

fn check_unindexed(table: &Table, column: &Column, refusal: &str) -> Result<()> {
    let indexes =
        joined(table.indexes.iter().filter(|index| index.column == column.id).map(|index| index.name.to_string()));
    ensure!(
        indexes.is_empty(),
        "{refusal} column {} because it has dependent secondary indexes ({indexes})",
        column.name
    );
    Ok(())
}

fn add(table: &mut Table, column: &ColumnDefinition, lenient: bool, schema: &Schema) -> Result<()> {
    let (name, kind, ty) = (&column.name, kind_of(column), resolve_type(&column.ty, &table.keyspace, schema)?);
    if column_index(table, name).is_ok() {
        ensure!(lenient, "Column with name '{name}' already exists");
        return Ok(());
    }
    COLUMNS.check(table.columns.len() + table.dropped_columns.len() + 1)?;
    ensure!(!column.is_static || !table.clustering().is_empty(), "{NEEDS_CLUSTERING}");
    ensure!(!nests_collection(&ty), "{NESTED_COLLECTION} for column {name}");
    if let Some((dropped, _)) = table.dropped_columns.iter().rfind(|(dropped, _)| *dropped.name == **name) {
        ensure!(
            dropped.ty == ty
                || matches!((&dropped.ty, &ty), (Type::Ascii, Type::Text | Type::Blob) | (Type::Text, Type::Blob)),
            "Cannot add a column '{name}' of type {ty}, incompatible with previously dropped column '{name}' of \
             type {}",
            dropped.ty
        );
        let [new, old] = [kind, dropped.kind].map(|kind| if kind == ColumnKind::Static { "STATIC" } else { "REGULAR" });
        ensure!(
            new == old,
            "Cannot re-add previously dropped column '{name}' of kind {new}, incompatible with previous kind {old}"
        );
        ensure!(!table.is_counter(), "Cannot re-add previously dropped counter column {name}");
    }
    match (table.is_counter(), ty == Type::Counter) {
        (true, false) => {
            return Err(misconfigured!(
                "{}.{}: Cannot have a non counter column (\"{name}\") in a counter table",
                table.keyspace,
                table.name
            ));
        }
        (false, true) => {
            return Err(misconfigured!(
                "{}.{}: Cannot have a counter column (\"{name}\") in a non counter table",
                table.keyspace,
                table.name
            ));
        }
        _ => table.add_later_column(name, kind, ty),
    }
    Ok(())
}
