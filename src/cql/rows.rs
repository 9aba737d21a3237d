//! Result sets, and cqlsh's table.

use std::iter::repeat_n;
use std::rc::Rc;

use unicode_width::UnicodeWidthStr;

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

/// Appends cqlsh's table: the heading, the rule and the rows, each ending in a newline.
pub fn grid(names: &[String], rows: &[Vec<Option<String>>], out: &mut String) {
    let mut widths: Vec<usize> = names.iter().map(|name| name.width()).collect();
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[column] = cell.as_deref().unwrap_or("null").width().max(widths[column]);
    }
    let separator = |column: usize| if column == 0 { " " } else { " | " };
    for (column, name) in names.iter().enumerate() {
        out.extend([separator(column), name]);
        out.extend(repeat_n(' ', if column + 1 < names.len() { widths[column] - name.width() } else { 0 }));
    }
    for (column, width) in widths.iter().enumerate() {
        out.push(if column == 0 { '\n' } else { '+' });
        out.extend(repeat_n('-', width + 2));
    }
    for row in rows {
        out.push('\n');
        for (column, cell) in row.iter().map(|cell| cell.as_deref().unwrap_or("null")).enumerate() {
            out.push_str(separator(column));
            out.extend(repeat_n(' ', widths[column] - cell.width()));
            out.push_str(cell);
        }
    }
    out.push('\n');
}
