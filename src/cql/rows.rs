//! Result sets, and cqlsh's table.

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

    /// The heading, the rule and the rows, each ending in a newline.
    pub fn grid(&self) -> String {
        let name = |column: &ColumnSpec| Some(display(&Type::Text, &Bytes::from(&*column.name)));
        let mut lines = self.text();
        lines.insert(0, self.columns.iter().map(name).collect());
        let mut widths = vec![0; self.columns.len()];
        for line in &lines {
            for (width, cell) in widths.iter_mut().zip(line) {
                *width = cell.as_deref().unwrap_or("null").width().max(*width);
            }
        }
        let mut grid = String::new();
        for (number, line) in lines.iter().enumerate() {
            for (index, (cell, width)) in line.iter().zip(&widths).enumerate() {
                let cell = cell.as_deref().unwrap_or("null");
                let padding = " ".repeat(width - cell.width());
                let separator = if index == 0 { " " } else { " | " };
                grid.extend(if number == 0 { [separator, cell, &padding] } else { [separator, &padding, cell] });
            }
            if number == 0 {
                grid.truncate(grid.trim_end().len());
                grid.push('\n');
                grid += &widths.iter().map(|width| "-".repeat(width + 2)).collect::<Vec<_>>().join("+");
            }
            grid.push('\n');
        }
        grid
    }

    /// What cqlsh prints, from the blank line before the table to the count of rows.
    pub fn table(&self) -> String {
        match self.description() {
            Some(text) => text.to_string(),
            None if self.is_conditional() => format!("\n{}", self.grid()),
            None => format!("\n{}\n({} rows)", self.grid(), self.rows.len()),
        }
    }
}
