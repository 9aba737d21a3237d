//! The rows of `system.local`, `system.peers` and `system_schema`.

use super::Record;
use crate::cql::schema::{described_options, index_options, map_literal, replication_map};
use crate::cql::syntax::StringLiteral;
use crate::cql::{CQL_VERSION, Env, NodeInfo, RELEASE_VERSION, joined, value};
use crate::model::{Column, ColumnKind, Schema, Table};

pub fn text(text: &str) -> String {
    StringLiteral(text).to_string()
}

pub fn records(table: &str, schema: &Schema, env: &Env) -> Vec<Record> {
    match table {
        "local" => vec![node(&env.cluster.local(), env)],
        "peers" | "peers_v2" => env.cluster.peers().iter().map(|peer| node(peer, env)).collect(),
        "keyspaces" => (schema.keyspaces())
            .map(|keyspace| {
                let (replication, durable) =
                    (map_literal(&replication_map(&keyspace.replication)), keyspace.durable_writes.to_string());
                vec![("keyspace_name", text(&keyspace.name)), ("durable_writes", durable), ("replication", replication)]
            })
            .collect(),
        "types" => (schema.user_types())
            .map(|user| {
                vec![
                    ("keyspace_name", text(&user.keyspace)),
                    ("type_name", text(&user.name)),
                    ("field_names", format!("[{}]", joined(user.fields.iter().map(|(name, _)| text(name))))),
                    ("field_types", format!("[{}]", joined(user.fields.iter().map(|(_, ty)| text(&ty.to_string()))))),
                ]
            })
            .collect(),
        _ => by_table(schema, "table_name", &|each| of_table(table, each)),
    }
}

/// The records of every table, each with the names of its keyspace and table.
pub fn by_table(schema: &Schema, name_column: &'static str, records: &dyn Fn(&Table) -> Vec<Record>) -> Vec<Record> {
    let mut all = Vec::new();
    for table in schema.tables() {
        for mut record in records(table) {
            record.extend([("keyspace_name", text(&table.keyspace)), (name_column, text(&table.name))]);
            all.push(record);
        }
    }
    all
}

fn of_table(system_table: &str, table: &Table) -> Vec<Record> {
    match system_table {
        "tables" => {
            // Cassandra leaves the newer options null while they have their defaults.
            let is_unset = |name: &str| {
                matches!(name, "allow_auto_snapshot" | "cdc" | "incremental_backups" | "memtable")
                    && !table.params.kept.contains_key(name)
            };
            let flags = if table.is_counter() { "{'compound', 'counter'}" } else { "{'compound'}" };
            let mut record: Record = described_options(&table.params).filter(|(name, _)| !is_unset(name)).collect();
            record.extend([("id", table.id.0.to_string()), ("flags", flags.into())]);
            record.extend(["read_repair_chance", "dclocal_read_repair_chance"].map(|name| (name, "0".into())));
            vec![record]
        }
        "columns" => table.columns.iter().map(|each| column(table, each)).collect(),
        "dropped_columns" => (table.dropped_columns.iter())
            .map(|(dropped, at)| [column(table, dropped), vec![("dropped_time", (at.0 / 1000).to_string())]].concat())
            .collect(),
        "indexes" => (table.indexes.iter())
            .map(|index| {
                let kind = text(if index.class.is_some() { "CUSTOM" } else { "COMPOSITES" });
                vec![
                    ("index_name", text(&index.name)),
                    ("kind", kind),
                    ("options", map_literal(&index_options(table, index))),
                ]
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// Where a key column stands among those of its kind.
pub fn key_position(table: &Table, column: &Column) -> Option<usize> {
    table.columns_of(column.kind).iter().position(|other| other.id == column.id).filter(|_| column.is_primary_key())
}

fn column(table: &Table, column: &Column) -> Record {
    let order = match column.kind {
        ColumnKind::Clustering if column.descending => "desc",
        ColumnKind::Clustering => "asc",
        _ => "none",
    };
    vec![
        ("column_name", text(&column.name)),
        ("clustering_order", text(order)),
        ("column_name_bytes", format!("0x{}", value::hex(column.name.as_bytes()))),
        ("kind", text(["partition_key", "clustering", "static", "regular"][column.kind as usize])),
        ("position", key_position(table, column).map_or("-1".into(), |position| position.to_string())),
        ("type", text(&column.ty.to_string())),
    ]
}

fn node(node: &NodeInfo, env: &Env) -> Record {
    let mut record = vec![
        ("key", text("local")),
        ("bootstrapped", text("COMPLETED")),
        ("cluster_name", text(env.cluster.cluster_name())),
        ("cql_version", text(CQL_VERSION)),
        ("data_center", text(&node.location.datacenter)),
        ("gossip_generation", (node.generation as i32).to_string()),
        ("host_id", node.host_id.to_string()),
        ("native_protocol_version", text("5")),
        ("partitioner", text(env.partitioner.class_name())),
        ("rack", text(&node.location.rack)),
        ("release_version", text(RELEASE_VERSION)),
        ("schema_version", node.schema_version.to_string()),
        ("tokens", format!("{{{}}}", joined(node.tokens.iter().map(|token| format!("'{token}'"))))),
    ];
    let addresses = ["peer", "broadcast_address", "listen_address", "rpc_address", "native_address"];
    record.extend(addresses.map(|name| (name, format!("'{}'", node.id.address()))));
    record.extend(["peer_port", "broadcast_port", "listen_port"].map(|name| (name, "7000".into())));
    record.extend(["rpc_port", "native_port"].map(|name| (name, "9042".into())));
    record
}
