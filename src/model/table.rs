//! Tables, their columns and their indexes.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{ColumnId, TableId, TableParams, Timestamp, Type};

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
        let id = ColumnId((self.columns.len() + self.dropped_columns.len()) as u16);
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

    pub fn is_counter(&self) -> bool {
        self.columns.last().is_some_and(|column| matches!(column.ty, Type::Counter))
    }
}
