//! The system tables. They are not stored: a query builds the rows from what the coordinator knows, and then runs on
//! them like any other SELECT.

mod contents;
mod legacy;

use std::rc::Rc;

use super::expr::Context;
use super::syntax::{Body, Modify, Query, SchemaChange, Using, Verb, parse, parse_term};
use super::write::Modification;
use super::{Env, Rows, Select, schema};
use crate::model::{
    Definition, Edit, Error, Keyspace, Partition, ReadCommand, ReadResponse, ReadTarget, Replication, Result, Schema,
    Table, TableId, Timestamp,
};

/// Columns with their values as CQL. A table takes those that it has.
type Record = Vec<(&'static str, String)>;

/// With the factor of those that are replicated.
const KEYSPACES: [(&str, Option<u16>); 5] = [
    ("system", None),
    ("system_schema", None),
    ("system_auth", Some(1)),
    ("system_distributed", Some(3)),
    ("system_traces", Some(2)),
];

/// The other tables of `system`.
const UNSIMULATED: &str = "IndexInfo available_ranges available_ranges_v2 batches built_views compaction_history paxos \
    paxos_repair_history peer_events peer_events_v2 prepared_statements repairs size_estimates sstable_activity \
    sstable_activity_v2 table_estimates top_partitions transferred_ranges transferred_ranges_v2 view_builds_in_progress";

pub fn is_system(keyspace: &str) -> bool {
    keyspace.starts_with("system")
        && (KEYSPACES.iter().any(|(name, _)| *name == keyspace)
            || matches!(keyspace, "system_views" | "system_virtual_schema"))
}

pub fn is_replicated(keyspace: &str) -> bool {
    KEYSPACES.iter().any(|(name, factor)| *name == keyspace && factor.is_some())
}

fn tables() -> impl Iterator<Item = Table> {
    include_str!("tables.cql").split(';').filter_map(|text| {
        let Body::Schema(path, _, change) = parse(text).ok()?.body else { return None };
        let (SchemaChange::CreateTable(definition), keyspace) = (*change, path.keyspace?) else { return None };
        // Cassandra's own ids for these tables, too.
        let id = uuid::Builder::from_md5_bytes(md5::compute(format!("{keyspace}{}", path.name)).0).into_uuid();
        let mut table = Table::new(TableId(id), &keyspace, &path.name);
        schema::define_table(&mut table, &definition, &Schema::default()).ok().map(|()| table)
    })
}

/// The system keyspaces and tables, without those of Cassandra 2.2. Any definition by a user supersedes these.
pub fn schema() -> Schema {
    let keyspaces = KEYSPACES.map(|(name, factor)| {
        let replication = factor.map_or(Replication::Local, Replication::Simple);
        Definition::Keyspace(Rc::new(Keyspace { name: name.into(), replication, durable_writes: true }))
    });
    let tables = tables().filter(|table| legacy::successor(&table.name).is_none()).map(Rc::new).map(Definition::Table);
    Schema::default().edited(keyspaces.into_iter().chain(tables).map(Edit::Put).collect(), Timestamp(i64::MIN))
}

pub fn select(query: &Query, env: &mut Env) -> Result<Rows> {
    let (keyspace, name) = (env.keyspace_of(&query.table)?, &*query.table.name);
    let Some(table) = tables().find(|table| *table.keyspace == *keyspace && *table.name == *name).map(Rc::new) else {
        return Err(match keyspace {
            "system" | "system_schema" if !UNSIMULATED.split(' ').any(|known| known == name) => {
                super::invalid!("table {name} does not exist")
            }
            _ => Error::not_simulated(format!("The table {keyspace}.{name} is not simulated")),
        });
    };
    let everything = env.schema.merge(&schema());
    let records = match legacy::successor(name) {
        Some(successor) => {
            env.warnings.push(format!(
                "system.{name} is a table of Cassandra 2.2. Since 3.0, query system_schema.{successor}."
            ));
            legacy::records(name, &everything)
        }
        None => contents::records(name, &everything, env),
    };
    let mut partitions: Vec<Partition> = Vec::new();
    for record in records {
        let update = stored(record, query, &table, env)?;
        match partitions.binary_search_by(|known| known.key.cmp(&update.key)) {
            Ok(position) => partitions[position].merge(update),
            Err(position) => partitions.insert(position, update),
        }
    }
    let page_size = env.page_size.take();
    let select = Select::plan(query, &table, env);
    env.page_size = page_size;
    let mut select = select?;
    loop {
        let answers: Vec<_> = select.reads().iter().map(|command| Rc::new(answer(command, &partitions))).collect();
        if answers.is_empty() {
            return select.page().map(|(rows, _)| rows);
        }
        select.feed(answers)?;
    }
}

fn stored(mut record: Record, query: &Query, table: &Rc<Table>, env: &Env) -> Result<Partition> {
    record.retain(|(name, _)| table.columns.iter().any(|column| *column.name == **name));
    let terms = record.iter().map(|(_, value)| parse_term(value)).collect::<Result<_>>()?;
    let verb = Verb::Insert(record.iter().map(|(name, _)| (*name).into()).collect(), terms);
    let insert =
        Modify { table: query.table.clone(), verb, relations: Vec::new(), using: Using::default(), guard: None };
    let mut context = Context::new(env.partitioner, env.wall, 0);
    let modification = Modification::of(&insert, table, env, &mut context)?;
    modification.update(&modification.keys[0], None, env.wall, &mut context)
}

/// Everything in the command's target and slices. A SELECT applies its own limits.
fn answer(command: &ReadCommand, partitions: &[Partition]) -> ReadResponse {
    let wanted = partitions.iter().filter(|partition| match &command.target {
        ReadTarget::Key(key) => partition.key == *key,
        ReadTarget::Range(range) => range.contains(partition.key.token),
    });
    let mut partitions: Vec<Partition> = wanted.cloned().collect();
    for partition in &mut partitions {
        partition.rows.retain(|row| command.slices.iter().any(|slice| slice.contains(&row.clustering)));
    }
    ReadResponse { partitions, ..ReadResponse::default() }
}
