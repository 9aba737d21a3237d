//! DESCRIBE, laid out as cqlsh lays it out. What it prints for a keyspace, table, type or index runs again.

use std::rc::Rc;

use super::types::depth;
use super::{described_options, index, index_options, map_literal, replication_map};
use crate::cql::syntax::{Describe, Quoted, StringLiteral, Topic};
use crate::cql::{Env, Rows, bail, invalid, joined, sorted_by, system};
use crate::model::{Column, ColumnKind, Index, Keyspace, Result, Schema, Table, Type, UserType};

const TERMINAL_WIDTH: usize = 80;

pub fn describe(describe: &Describe, env: &Env) -> Result<Rows> {
    let schema = &env.schema.merge(&system::schema());
    let internals = describe.internals;
    let statements = match describe.topic {
        Topic::Cluster => return Ok(Rows::describing(cluster(env))),
        Topic::Functions => Vec::new(),
        Topic::Keyspaces => {
            return Ok(Rows::describing(format!(
                "\n{}",
                columns(schema.keyspaces().map(|keyspace| &*keyspace.name).collect())
            )));
        }
        Topic::Tables => {
            return Ok(listing(schema.tables().map(|table| (&*table.keyspace, &*table.name)).collect(), env));
        }
        Topic::Types => {
            return Ok(listing(schema.user_types().map(|user| (&*user.keyspace, &*user.name)).collect(), env));
        }
        Topic::Schema | Topic::FullSchema => {
            let shown = schema
                .keyspaces()
                .filter(|keyspace| describe.topic == Topic::FullSchema || !system::is_system(&keyspace.name));
            shown.flat_map(|keyspace| whole_keyspace(keyspace, schema, internals)).collect()
        }
        _ => element(describe, schema, env.keyspace)?,
    };
    Ok(Rows::describing(statements.iter().flat_map(|statement| ["\n", statement, "\n"]).collect()))
}

fn element(describe: &Describe, schema: &Schema, current: Option<&str>) -> Result<Vec<String>> {
    let (path, internals) = (describe.path.as_ref(), describe.internals);
    let (qualifier, name) = (path.and_then(|path| path.keyspace.as_deref()), path.map_or("", |path| &path.name));
    let topic = match describe.topic {
        Topic::Anything if qualifier.is_none() && schema.keyspace(name).is_some() => Topic::Keyspace,
        topic => topic,
    };
    let keyspace = if matches!(topic, Topic::Keyspace | Topic::OnlyKeyspace) { path.map(|_| name) } else { qualifier };
    let keyspace = match keyspace.or(current) {
        None if topic == Topic::Anything => name,
        other => other.ok_or_else(|| invalid!("No keyspace specified and no current keyspace"))?,
    };
    let Some(found) = schema.keyspace(keyspace) else { bail!("'{keyspace}' not found in keyspaces") };
    Ok(
        match (
            topic,
            schema.table(keyspace, name),
            index::find(schema, keyspace, name),
            schema.user_type(keyspace, name),
        ) {
            (Topic::Keyspace, ..) => whole_keyspace(found, schema, internals),
            (Topic::OnlyKeyspace, ..) => vec![create_keyspace(found)],
            (Topic::Table | Topic::Anything, Some(table), ..) => whole_table(table, internals),
            (Topic::Index | Topic::Anything, _, Some((table, index)), _) => vec![create_index(table, index)],
            (Topic::Type, .., Some(user)) => vec![create_type(user)],
            (Topic::Table, ..) => bail!("Table '{name}' not found in keyspace '{keyspace}'"),
            (Topic::Index, ..) => bail!("Table for existing index '{name}' not found in '{keyspace}'"),
            (Topic::Type, ..) => bail!("User defined type '{name}' not found in '{keyspace}'"),
            (Topic::Missing(kind), ..) => bail!("{kind} '{name}' not found in '{keyspace}'"),
            _ => bail!("'{name}' not found in keyspace '{keyspace}'"),
        },
    )
}

fn cluster(env: &Env) -> String {
    let partitioner = env.partitioner.class_name().rsplit('.').next().unwrap_or_default();
    format!(
        "\nCluster: {}\nPartitioner: {partitioner}\nSnitch: GossipingPropertyFileSnitch\n",
        env.cluster.cluster_name()
    )
}

/// Names by keyspace, or only those of the keyspace in use.
fn listing(mut names: Vec<(&str, &str)>, env: &Env) -> Rows {
    names.retain(|(keyspace, _)| env.keyspace.is_none_or(|current| current == *keyspace));
    let section = |group: &[(&str, &str)]| {
        let keyspace = Quoted(group[0].0).to_string();
        let heading = format!("Keyspace {keyspace}\n{}\n", "-".repeat(9 + keyspace.len()));
        format!(
            "\n{}{}",
            if env.keyspace.is_none() { &heading } else { "" },
            columns(group.iter().map(|(_, name)| *name).collect())
        )
    };
    Rows::describing(names.chunk_by(|a, b| a.0 == b.0).map(section).collect())
}

/// Names in as few rows as fit a terminal, running down the columns.
fn columns(names: Vec<&str>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| Quoted(name).to_string()).collect();
    let widths = |rows: usize| {
        names.chunks(rows).map(|column| column.iter().map(|name| name.chars().count()).max().unwrap_or(0))
    };
    let fits = |&rows: &usize| {
        widths(rows)
            .scan(0, |total, width| Some(std::mem::replace(total, *total + width + 2) + width))
            .all(|end| end <= TERMINAL_WIDTH)
    };
    let rows = (1..names.len()).find(fits).unwrap_or(names.len()).max(1);
    let widths: Vec<usize> = widths(rows).collect();
    let line = |row: usize| {
        let cells: String =
            names.iter().skip(row).step_by(rows).zip(&widths).map(|(name, width)| format!("{name:width$}  ")).collect();
        format!("{}\n", cells.trim_end())
    };
    (0..rows).map(line).collect()
}

fn whole_keyspace(keyspace: &Keyspace, schema: &Schema, internals: bool) -> Vec<String> {
    let types: Vec<&Rc<UserType>> = schema.user_types().filter(|user| user.keyspace == keyspace.name).collect();
    // A type is deeper than every type that it uses, so this order runs again.
    let depth = |user: &Rc<UserType>| depth(&Type::User(user.clone()), &|outer, _| matches!(outer, Type::User(_)));
    let types = sorted_by(types, |user| depth(user).to_be_bytes().into());
    let tables =
        schema.tables().filter(|table| table.keyspace == keyspace.name).flat_map(|table| whole_table(table, internals));
    [create_keyspace(keyspace)]
        .into_iter()
        .chain(types.into_iter().map(|user| create_type(user)))
        .chain(tables)
        .collect()
}

fn whole_table(table: &Table, internals: bool) -> Vec<String> {
    [create_table(table, internals)]
        .into_iter()
        .chain(table.indexes.iter().map(|index| create_index(table, index)))
        .collect()
}

fn create_keyspace(keyspace: &Keyspace) -> String {
    let mut options = replication_map(&keyspace.replication);
    let class = options.remove("class").unwrap_or_default();
    let rest: String = options.iter().map(|(key, value)| format!(", {}: '{value}'", StringLiteral(key))).collect();
    let (name, class) = (Quoted(&keyspace.name), class.rsplit('.').next().unwrap_or_default());
    format!(
        "CREATE KEYSPACE {name} WITH replication = {{'class': '{class}'{rest}}}  AND durable_writes = {};",
        keyspace.durable_writes
    )
}

fn create_type(user: &UserType) -> String {
    let fields: Vec<String> = user.fields.iter().map(|(name, ty)| format!("    {} {ty}", Quoted(name))).collect();
    format!("CREATE TYPE {}.{} (\n{}\n);", Quoted(&user.keyspace), Quoted(&user.name), fields.join(",\n"))
}

fn create_index(table: &Table, index: &Index) -> String {
    let [name, keyspace, table_name] = [&index.name, &table.keyspace, &table.name].map(|name| Quoted(name));
    let on = format!("INDEX {name} ON {keyspace}.{table_name} ({})", index_options(table, index)["target"]);
    match &index.class {
        None => format!("CREATE {on};"),
        Some(class) if index.options.is_empty() => format!("CREATE CUSTOM {on} USING '{class}';"),
        Some(class) => format!("CREATE CUSTOM {on} USING '{class}' WITH OPTIONS = {};", map_literal(&index.options)),
    }
}

fn create_table(table: &Table, internals: bool) -> String {
    let full_name = format!("{}.{}", Quoted(&table.keyspace), Quoted(&table.name));
    let names = |columns: &[Column]| joined(columns.iter().map(|column| Quoted(&column.name).to_string()));
    // A name may have been added again, and dropped again.
    let is_gone = |gone: &&(Column, _)| {
        let last = table.dropped_columns.iter().rfind(|(other, _)| other.name == gone.0.name);
        let is_back = table.columns.iter().any(|column| column.name == gone.0.name);
        internals && !is_back && last.is_some_and(|(last, _)| last.id == gone.0.id)
    };
    let dropped = || table.dropped_columns.iter().filter(is_gone);
    let definition = |column: &Column| {
        format!(
            "{} {}{}",
            Quoted(&column.name),
            column.ty,
            if column.kind == ColumnKind::Static { " static" } else { "" }
        )
    };
    // Unlike `SELECT *`, this lists unfrozen collections after the other columns of their kind.
    let columns = sorted_by(table.columns.iter().collect(), |column| {
        [column.kind as u8, column.ty.is_multi_cell().into()].into()
    });
    let mut lines: Vec<String> =
        columns.into_iter().chain(dropped().map(|(column, _)| column)).map(definition).collect();
    match (table.partition_key(), table.clustering()) {
        ([_], []) => lines[0] += " PRIMARY KEY",
        (key, []) => lines.push(format!("PRIMARY KEY (({}))", names(key))),
        (key @ [_], clustering) => lines.push(format!("PRIMARY KEY ({}, {})", names(key), names(clustering))),
        (key, clustering) => lines.push(format!("PRIMARY KEY (({}), {})", names(key), names(clustering))),
    }
    let direction =
        |column: &Column| format!("{} {}", Quoted(&column.name), if column.descending { "DESC" } else { "ASC" });
    let mut options: Vec<String> = internals.then(|| format!("ID = {}", table.id.0)).into_iter().collect();
    options.extend(
        (!table.clustering().is_empty())
            .then(|| format!("CLUSTERING ORDER BY ({})", joined(table.clustering().iter().map(direction)))),
    );
    options.extend(described_options(&table.params).map(|(name, value)| format!("{name} = {value}")));
    let drops: String = dropped()
        .map(|(column, at)| {
            format!("\nALTER TABLE {full_name} DROP {} USING TIMESTAMP {};", Quoted(&column.name), at.0)
        })
        .collect();
    format!("CREATE TABLE {full_name} (\n    {}\n) WITH {};{drops}", lines.join(",\n    "), options.join("\n    AND "))
}
