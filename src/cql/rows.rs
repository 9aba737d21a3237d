//! Result sets.

use std::rc::Rc;

use super::value::display;
use crate::model::{Bytes, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnSpec {
    pub name: Rc<str>,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rows {
    pub columns: Rc<[ColumnSpec]>,
    pub rows: Vec<Vec<Option<Bytes>>>,
}

pub(super) const APPLIED: &str = "[applied]";
const DESCRIPTION: &str = "[description]";

impl Rows {
    /// The answer to DESCRIBE: one cell, already laid out.
    pub(super) fn describing(text: String) -> Rows {
        let columns = Rc::new([ColumnSpec { name: DESCRIPTION.into(), ty: Type::Text }]);
        Rows { columns, rows: vec![vec![Some(text.into())]] }
    }

    /// What DESCRIBE prints, if this is its answer.
    pub fn description(&self) -> Option<&str> {
        let cell = self.rows.first()?.first()?.as_ref().filter(|_| *self.columns[0].name == *DESCRIPTION)?;
        std::str::from_utf8(cell).ok()
    }

    /// Whether this is the answer to a conditional write.
    pub fn is_conditional(&self) -> bool {
        self.columns.first().is_some_and(|column| *column.name == *APPLIED)
    }

    /// The cells as cqlsh prints them.
    pub fn text(&self) -> Vec<Vec<Option<String>>> {
        let cell =
            |(value, column): (&Option<Bytes>, &ColumnSpec)| value.as_ref().map(|bytes| display(&column.ty, bytes));
        self.rows.iter().map(|row| row.iter().zip(&*self.columns).map(cell).collect()).collect()
    }

    /// The columns' names as cqlsh prints them.
    pub fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| display(&Type::Text, &Bytes::from(&*column.name))).collect()
    }
}
