//! A row as CQL sees it: key components, statics and live cells, each column as one value.

use crate::cql::expr::CellTime;
use crate::cql::value::{self, Components, Value, pack};
use crate::model::{Bytes, Cell, CellState, ColumnKind, Row, Second, Table, Type, counter_total};

pub struct RowView<'a> {
    pub table: &'a Table,
    key: &'a [Bytes],
    clustering: Components,
    pub statics: Option<&'a Row>,
    /// `None` for a partition that has only static cells.
    pub row: Option<&'a Row>,
    now: Second,
}

/// What a cell holds, with a counter's shards added up.
pub fn cell_value(cell: &Cell) -> Bytes {
    if cell.state == CellState::Counter { counter_total(&cell.value).to_be_bytes().into() } else { cell.value.clone() }
}

impl<'a> RowView<'a> {
    pub fn new(
        table: &'a Table,
        key: &'a [Bytes],
        statics: Option<&'a Row>,
        row: Option<&'a Row>,
        now: Second,
    ) -> Self {
        let clustering = row.map(|row| value::clustering_components(&row.clustering)).unwrap_or_default();
        RowView { table, key, clustering, statics, row, now }
    }

    /// The live cells of a column, in the order of their paths.
    pub fn cells(&self, index: usize) -> impl Iterator<Item = &'a Cell> + use<'a> {
        let (column, now) = (&self.table.columns[index], self.now);
        let row = if column.kind == ColumnKind::Static { self.statics } else { self.row };
        let cells = row.map_or(&[][..], |row| &row.cells);
        let cells = &cells[cells.partition_point(|cell| cell.column < column.id)..];
        cells.iter().take_while(|cell| cell.column == column.id).filter(move |cell| cell.is_live(now))
    }

    pub fn value(&self, index: usize) -> Value {
        let column = &self.table.columns[index];
        match column.kind {
            ColumnKind::PartitionKey => self.key.get(index).cloned(),
            ColumnKind::Clustering => self.clustering.get(index - self.key.len()).cloned(),
            _ if !column.ty.is_multi_cell() => self.cells(index).next().map(cell_value),
            _ => {
                let parts = self.spread(index, &|cell, parts| {
                    if matches!(column.ty, Type::Set(_) | Type::Map(..)) {
                        parts.push(Some(cell.path.values.clone()));
                    }
                    if !matches!(column.ty, Type::Set(_)) {
                        parts.push(Some(cell.value.clone()));
                    }
                });
                parts.map(|parts| pack(&column.ty, parts))
            }
        }
    }

    /// What `add` makes of each live cell, with nulls for the missing fields of a user type. `None` without cells.
    fn spread(&self, index: usize, add: &dyn Fn(&Cell, &mut Vec<Value>)) -> Option<Vec<Value>> {
        let fields = if let Type::User(user) = &self.table.columns[index].ty { Some(user.fields.len()) } else { None };
        let mut parts = Vec::new();
        for cell in self.cells(index) {
            if fields.is_some() {
                parts.resize(value::integer(&cell.path.values) as u16 as usize, None);
            }
            add(cell, &mut parts);
        }
        (!parts.is_empty()).then(|| {
            parts.resize(fields.unwrap_or(parts.len()), None);
            parts
        })
    }

    /// WRITETIME, MAXWRITETIME or TTL. With a path, of the one cell whose path has that order.
    pub fn cell_time(&self, time: CellTime, index: usize, path: &Value, result: &Type) -> Value {
        let of = |cell: &Cell| match (time, cell.state) {
            (CellTime::Ttl, CellState::Expiring(expiry)) => {
                Some(((expiry.at.0 - self.now.0) as i32).to_be_bytes().into())
            }
            (CellTime::Ttl, _) => None,
            _ => Some(Bytes::from(cell.timestamp.0.to_be_bytes())),
        };
        if result.is_collection() {
            return self.spread(index, &|cell, parts| parts.push(of(cell))).map(|parts| pack(result, parts));
        }
        let chosen = self.cells(index).filter(|cell| path.as_ref().is_none_or(|order| cell.path.order == *order));
        of(chosen.max_by_key(|cell| cell.timestamp)?)
    }
}
