//! The schema tables of Cassandra 2.2, which older tutorials query. They have the columns that still mean something.

use super::Record;
use super::contents::{by_table, key_position, text};
use crate::cql::joined;
use crate::cql::schema::{described_options, replication_map};
use crate::model::{Column, ColumnKind, Schema, Table, Type};

/// The table of `system_schema` that replaced this one in 3.0.
pub fn successor(table: &str) -> Option<&'static str> {
    let pairs = [("schema_keyspaces", "keyspaces"), ("schema_columnfamilies", "tables"), ("schema_columns", "columns")];
    pairs.into_iter().find(|(old, _)| *old == table).map(|(_, new)| new)
}

pub fn records(table: &str, schema: &Schema) -> Vec<Record> {
    match table {
        "schema_keyspaces" => (schema.keyspaces())
            .map(|keyspace| {
                let mut options = replication_map(&keyspace.replication);
                vec![
                    ("keyspace_name", text(&keyspace.name)),
                    ("durable_writes", keyspace.durable_writes.to_string()),
                    ("strategy_class", text(&options.remove("class").unwrap_or_default())),
                    ("strategy_options", as_json(&crate::cql::schema::map_literal(&options))),
                ]
            })
            .collect(),
        "schema_columnfamilies" => by_table(schema, "columnfamily_name", &|table| vec![column_family(table)]),
        _ => by_table(schema, "columnfamily_name", &|table| {
            table.columns.iter().map(|each| column(table, each)).collect()
        }),
    }
}

/// 2.2 kept maps of options as JSON in a string.
fn as_json(map: &str) -> String {
    text(&map.replace('\'', "\"").replace("\": \"", "\":\"").replace("\", \"", "\",\""))
}

fn column_family(table: &Table) -> Record {
    let mut record = vec![("cf_id", table.id.0.to_string()), ("type", text("Standard"))];
    for (name, value) in described_options(&table.params) {
        match name {
            "caching" => record.push((name, as_json(&value))),
            "compression" => record.push(("compression_parameters", as_json(&value))),
            "compaction" => record.extend([
                (
                    "compaction_strategy_class",
                    text(value.split('\'').find(|part| part.ends_with("Strategy")).unwrap_or_default()),
                ),
                (
                    "compaction_strategy_options",
                    as_json(&crate::cql::schema::map_literal(&table.params.compaction.options)),
                ),
            ]),
            _ => record.push((name, value)),
        }
    }
    record
}

fn column(table: &Table, column: &Column) -> Record {
    let position = match column.kind {
        ColumnKind::PartitionKey if table.partition_key().len() == 1 => None,
        _ => key_position(table, column).or(Some(table.clustering().len())),
    };
    let validator = marshal(&column.ty);
    let mut record = vec![
        ("column_name", text(&column.name)),
        ("type", text(["partition_key", "clustering_key", "static", "regular"][column.kind as usize])),
        ("validator", text(&if column.descending { format!("{MARSHAL}ReversedType({validator})") } else { validator })),
    ];
    record.extend(position.map(|position| ("component_index", position.to_string())));
    if let Some(index) = table.indexes.iter().find(|index| index.column == column.id) {
        record.extend([
            ("index_name", text(&index.name)),
            ("index_type", text(if index.class.is_some() { "CUSTOM" } else { "COMPOSITES" })),
        ]);
    }
    record
}

const MARSHAL: &str = "org.apache.cassandra.db.marshal.";

/// The Java class of a type.
fn marshal(ty: &Type) -> String {
    /// In the order of [`Type::NATIVE`].
    const NATIVE: &str = "Ascii Long Bytes Boolean CounterColumn SimpleDate Decimal Double Duration Float InetAddress Int32 \
        Short UTF8 Time Timestamp TimeUUID Byte UUID Integer";
    let (class, parameters) = match ty {
        Type::List(element) => ("List", marshal(element)),
        Type::Set(element) => ("Set", marshal(element)),
        Type::Map(key, value) => ("Map", format!("{},{}", marshal(key), marshal(value))),
        Type::Tuple(fields) => ("Tuple", joined(fields.iter().map(marshal)).replace(' ', "")),
        Type::User(user) => ("User", format!("{},{}", user.keyspace, crate::cql::value::hex(user.name.as_bytes()))),
        Type::Vector(element, dimension) => ("Vector", format!("{},{dimension}", marshal(element))),
        Type::Frozen(inner) => ("Frozen", marshal(inner)),
        _ => {
            let class = NATIVE.split(' ').zip(Type::NATIVE).find(|(_, (_, native))| native == ty);
            return format!("{MARSHAL}{}Type", class.map_or("", |(class, _)| class));
        }
    };
    format!("{MARSHAL}{class}Type({parameters})")
}
