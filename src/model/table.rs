//! Tables, their columns and their indexes.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::schema::digest_of;
use super::{ColumnId, Row, TableId, TableParams, Timestamp, Type};

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Table {
    pub id: TableId,
    pub keyspace: Rc<str>,
    pub name: Rc<str>,
    pub params: TableParams,
    /// In the order of `SELECT *`: partition key, clustering, then static and regular columns, each by name.
    pub columns: Vec<Column>,
    pub dropped_columns: Vec<(Column, Timestamp)>,
    /// Sorted by name.
    pub indexes: Vec<Rc<Index>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Column {
    pub id: ColumnId,
    pub name: Rc<str>,
    pub kind: ColumnKind,
    pub ty: Type,
    /// `CLUSTERING ORDER BY (... DESC)`.
    pub descending: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ColumnKind {
    PartitionKey,
    Clustering,
    Static,
    Regular,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    pub name: Rc<str>,
    pub column: ColumnId,
    pub target: IndexTarget,
    /// The class as written after `USING`, for a storage-attached index; `None` for a plain one.
    pub class: Option<Rc<str>>,
    pub options: BTreeMap<String, String>,
}

/// What of a column is indexed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndexTarget {
    Simple,
    Full,
    Values,
    Keys,
    Entries,
}

impl Column {
    pub fn is_primary_key(&self) -> bool {
        self.kind <= ColumnKind::Clustering
    }
}

impl Table {
    /// A table with default options and no columns yet.
    pub fn new(id: TableId, keyspace: &str, name: &str) -> Table {
        Table {
            id,
            keyspace: keyspace.into(),
            name: name.into(),
            params: TableParams::default(),
            columns: Vec::new(),
            dropped_columns: Vec::new(),
            indexes: Vec::new(),
        }
    }

    /// Adds a column under the next id. Key columns keep the order in which they are added.
    pub fn add_column(&mut self, name: &str, kind: ColumnKind, ty: Type) -> &mut Column {
        self.place_column(ColumnId((self.columns.len() + self.dropped_columns.len()) as u16), name, kind, ty)
    }

    /// Adds a column to a table in use. Another node may be adding another at once, so the id comes from the name and
    /// type: with the next number, what was written to one column would show in the other.
    pub fn add_later_column(&mut self, name: &str, kind: ColumnKind, ty: Type) {
        let is_free = |id: &ColumnId| {
            self.column_by_id(*id).is_none() && self.dropped_columns.iter().all(|(dropped, _)| dropped.id != *id)
        };
        let first = u128::from_le_bytes(digest_of(&(name, kind, &ty))) as u16;
        let id = (0..=u16::MAX).map(|step| ColumnId(first.wrapping_add(step))).find(is_free);
        self.place_column(id.expect("a table has fewer columns than there are ids"), name, kind, ty);
    }

    fn place_column(&mut self, id: ColumnId, name: &str, kind: ColumnKind, ty: Type) -> &mut Column {
        let before = |other: &Column| other.kind == kind && (other.is_primary_key() || *other.name < *name);
        let position = self.columns.partition_point(|other| other.kind < kind || before(other));
        self.columns.insert(position, Column { id, name: name.into(), kind, ty, descending: false });
        &mut self.columns[position]
    }

    pub fn columns_of(&self, kind: ColumnKind) -> &[Column] {
        let start = self.columns.partition_point(|column| column.kind < kind);
        &self.columns[start..self.columns.partition_point(|column| column.kind <= kind)]
    }

    pub fn partition_key(&self) -> &[Column] {
        self.columns_of(ColumnKind::PartitionKey)
    }

    pub fn clustering(&self) -> &[Column] {
        self.columns_of(ColumnKind::Clustering)
    }

    pub fn column_by_id(&self, id: ColumnId) -> Option<&Column> {
        self.columns.iter().find(|column| column.id == id)
    }

    /// The cells of a dropped column stay in old files, but no read or compaction passes them on.
    pub fn forget_dropped_columns(&self, row: &mut Row) {
        for (dropped, _) in &self.dropped_columns {
            row.cells.retain(|cell| cell.column != dropped.id);
            row.collection_deletions.retain(|(column, _)| *column != dropped.id);
        }
    }

    pub fn is_counter(&self) -> bool {
        self.columns.last().is_some_and(|column| matches!(column.ty, Type::Counter))
    }
}
