//! Keys and cells for those who have no query: drivers, nodetool and the panels.

use std::rc::Rc;

use super::expr::{Compiler, Context};
use super::syntax::{Body, Expr, Operator, Quoted, Relation, StringLiteral, Subject, Verb};
use super::value::{self, Components};
use super::{Statement, ensure, read};
use crate::model::{
    Bytes, Cell, CellState, Column, Keyspace, ReadCommand, ReadTarget, Result, Schema, Sorted, Table, Timestamp, Token,
    Type,
};
use crate::ring::Partitioner;

/// Where a token-aware driver sends a statement: known when constants give the whole partition key.
pub fn routing(
    statement: &Statement,
    schema: &Schema,
    partitioner: Partitioner,
    keyspace: Option<&str>,
) -> Option<(Rc<Keyspace>, Token)> {
    let (path, relations, verb) = match &statement.body {
        Body::Select(query) => (&query.table, &query.relations, None),
        Body::Modify(modify) => (&modify.table, &modify.relations, Some(&modify.verb)),
        Body::Batch(batch) => {
            batch.statements.first().map(|first| (&first.table, &first.relations, Some(&first.verb)))?
        }
        _ => return None,
    };
    let keyspace = schema.keyspace(path.keyspace.as_deref().or(keyspace)?)?;
    let table = schema.table(&keyspace.name, &path.name)?;
    let mut compiler = Compiler::new(schema, table, Context::new(partitioner, Timestamp(0), 0));
    let component = |column: &Column| {
        let equates = |relation: &&Relation| {
            relation.operator == Operator::Eq
                && matches!(&relation.subject, Subject::Place(place) if *place.column == *column.name)
        };
        let term = match verb {
            Some(Verb::Insert(names, values)) => values.get(names.iter().position(|name| **name == *column.name)?)?,
            _ => &relations.iter().find(equates)?.value,
        };
        matches!(term, Expr::Constant(..)).then(|| compiler.value(term, &column.name, &column.ty).ok())??
    };
    let components: Components = table.partition_key().iter().map(component).collect::<Option<_>>()?;
    Some((keyspace.clone(), partitioner.token(&value::key_bytes(&components).ok()?)))
}

/// Reads a key as `nodetool getendpoints` does: bare values, with `:` between components and `\:` within one.
pub fn partition_key(table: &Table, text: &str) -> Result<Bytes> {
    let columns = table.partition_key();
    let escaped = text.replace("\\:", "\0");
    let texts: Vec<String> = match columns {
        [_] => vec![text.into()],
        _ => escaped.split(':').map(|component| component.replace('\0', ":")).collect(),
    };
    let (wanted, given) = (columns.len(), texts.len());
    ensure!(wanted == given, "The partition key has {wanted} components, separated by ':', but {given} were given");
    let component = |(column, text): (&Column, &String)| match column.ty {
        Type::Blob => value::from_text(&column.ty, text.trim_start_matches("0x")),
        _ => value::from_text(&column.ty, text),
    };
    value::key_bytes(&columns.iter().zip(&texts).map(component).collect::<Result<Components>>()?)
}

fn texts(columns: &[Column], components: &[Bytes]) -> Vec<String> {
    columns.iter().zip(components).map(|(column, bytes)| value::display(&column.ty, bytes)).collect()
}

pub fn key_text(table: &Table, key: &[u8]) -> Vec<String> {
    texts(table.partition_key(), &value::key_components(table.partition_key(), &key.into()))
}

/// A replica's read as Cassandra quotes it. Of the rows, it names those of a single slice.
pub fn query_text(command: &ReadCommand) -> String {
    let (table, mut relations) = (&command.table, Vec::new());
    let relation = |column: &Column, operator: &str, bytes: &Bytes| {
        let text = value::display(&column.ty, bytes);
        let is_string =
            matches!(column.ty, Type::Text | Type::Ascii | Type::Timestamp | Type::Date | Type::Time | Type::Inet);
        format!(
            "{} {operator} {}",
            Quoted(&column.name),
            if is_string { StringLiteral(&text).to_string() } else { text }
        )
    };
    if let ReadTarget::Key(key) = &command.target {
        let parts = value::key_components(table.partition_key(), &key.key);
        relations.extend(table.partition_key().iter().zip(&parts).map(|(column, part)| relation(column, "=", part)));
    }
    if let [slice] = &command.slices[..] {
        let [start, end] = [&slice.start, &slice.end].map(value::clustering_components);
        let fixed = start.iter().zip(&end).take_while(|(low, high)| low == high).count();
        relations
            .extend(table.clustering().iter().zip(&start[..fixed]).map(|(column, part)| relation(column, "=", part)));
        for (bound, parts, is_end) in [(&slice.start, &start, false), (&slice.end, &end, true)] {
            let Some((column, part)) = table.clustering().get(fixed).zip(parts.get(fixed)) else { continue };
            let after_rows = value::clustering(table.clustering(), parts).is_ok_and(|prefix| prefix != *bound);
            let inclusive = after_rows == is_end || parts.len() > fixed + 1;
            let operator = [[">", ">="], ["<", "<="]][usize::from(is_end != column.descending)][usize::from(inclusive)];
            relations.push(relation(column, operator, part));
        }
    }
    let restrictions = if relations.is_empty() { String::new() } else { format!(" WHERE {}", relations.join(" AND ")) };
    let limit = if command.limit == u32::MAX { String::new() } else { format!(" LIMIT {}", command.limit) };
    format!("SELECT * FROM {}.{}{restrictions}{limit} ALLOW FILTERING", Quoted(&table.keyspace), Quoted(&table.name))
}

/// The components of a clustering key or bound.
pub fn clustering_text(table: &Table, clustering: &Sorted) -> Vec<String> {
    texts(table.clustering(), &value::clustering_components(clustering))
}

/// The column's name, the element or field if the cell is one, and the value, which a tombstone leaves empty.
pub fn cell_text(table: &Table, cell: &Cell) -> (String, Option<String>, String) {
    let dropped = table.dropped_columns.iter().map(|(column, _)| column);
    let Some(column) = table.columns.iter().chain(dropped).find(|column| column.id == cell.column) else {
        return (format!("column {}", cell.column.0), None, value::display(&Type::Blob, &cell.value));
    };
    let (path, ty) = cell_parts(column, cell, &value::display);
    let ty = ty.filter(|_| !matches!(cell.state, CellState::Deleted(_)));
    (column.name.to_string(), path, ty.map(|ty| value::display(ty, &read::cell_value(cell))).unwrap_or_default())
}

/// The element or field that a cell stands for, if it is one, and the type of its value. A set's cells have no value.
pub fn cell_parts<'c>(
    column: &'c Column,
    cell: &Cell,
    print: &dyn Fn(&Type, &Bytes) -> String,
) -> (Option<String>, Option<&'c Type>) {
    let path = &cell.path.values;
    match &column.ty {
        Type::List(element) => (Some(print(&Type::Timeuuid, path)), Some(element)),
        Type::Set(element) => (Some(print(element, path)), None),
        Type::Map(key, value) => (Some(print(key, path)), Some(value)),
        Type::User(user) => {
            user.fields.get(value::integer(path) as usize).map(|(name, ty)| (name.to_string(), ty)).unzip()
        }
        simple => (None, Some(simple)),
    }
}
