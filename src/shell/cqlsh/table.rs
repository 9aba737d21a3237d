//! cqlsh's two layouts of rows.

use std::iter::repeat_n;

use unicode_width::UnicodeWidthStr;

pub type Cells = [Vec<Option<String>>];

/// How far cells are padded in a result of so many. Without a bound, one long value would lengthen every row.
pub fn widest(cells: usize) -> usize {
    ((32 << 20) / cells.max(1)).max(40)
}

/// Appends cqlsh's table: the heading, the rule and the rows, each ending in a newline. Nothing is padded past
/// `widest`.
pub fn grid(names: &[String], rows: &Cells, widest: usize, out: &mut String) {
    let mut widths: Vec<usize> = names.iter().map(|name| name.width().min(widest)).collect();
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[column] = cell.as_deref().unwrap_or("null").width().clamp(widths[column], widest);
    }
    let separator = |column: usize| if column == 0 { " " } else { " | " };
    for (column, name) in names.iter().enumerate() {
        out.extend([separator(column), name]);
        out.extend(repeat_n(
            ' ',
            if column + 1 < names.len() { widths[column].saturating_sub(name.width()) } else { 0 },
        ));
    }
    for (column, width) in widths.iter().enumerate() {
        out.push(if column == 0 { '\n' } else { '+' });
        out.extend(repeat_n('-', width + 2));
    }
    for row in rows {
        out.push('\n');
        for (column, cell) in row.iter().map(|cell| cell.as_deref().unwrap_or("null")).enumerate() {
            out.push_str(separator(column));
            out.extend(repeat_n(' ', widths[column].saturating_sub(cell.width())));
            out.push_str(cell);
        }
    }
    out.push('\n');
}

/// Appends the rows with one column to a line. So many rows came `before` them.
pub fn expanded(names: &[String], rows: &Cells, before: usize, widest: usize, out: &mut String) {
    let names: Vec<&str> = names.iter().map(|name| &name[..name.floor_char_boundary(widest)]).collect();
    let name_width = names.iter().map(|name| name.width()).max().unwrap_or(0);
    let value_width = rows.iter().flatten().map(|cell| cell.as_deref().unwrap_or("null").width()).max().unwrap_or(0);
    let rule = format!("{}+{}", "-".repeat(name_width + 2), "-".repeat(value_width.min(widest) + 2));
    for (index, row) in rows.iter().enumerate() {
        *out += &format!("@ Row {}\n{rule}\n", before + index + 1);
        for (name, cell) in names.iter().zip(row) {
            let padding = " ".repeat(name_width - name.width());
            out.extend([" ", name, &padding, " | ", cell.as_deref().unwrap_or("null"), "\n"]);
        }
        out.push('\n');
    }
}
