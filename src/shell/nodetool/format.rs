//! Sizes, times, paths and columns, as Cassandra's tools write them.

use crate::cql::value::temporal::timestamp_text;
use crate::model::{NodeId, Table, Timestamp};

/// Appends a line to a report.
macro_rules! say {
    ($text:expr, $($line:tt)+) => { $crate::shell::nodetool::format::push_line(&mut $text, format_args!($($line)+)) };
}

pub(super) use say;

pub(super) fn push_line(text: &mut String, line: std::fmt::Arguments) {
    // Writing to a String cannot fail.
    let _ = std::fmt::Write::write_fmt(text, line);
    text.push('\n');
}

fn in_unit(bytes: u64) -> Option<(f64, &'static str)> {
    let mut units = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter();
    units.find(|(shift, _)| bytes >> shift > 0).map(|(shift, unit)| (bytes as f64 / f64::from(1_u32 << shift), unit))
}

/// `104.33 KiB`, `6 KiB` or `32 bytes`.
pub(super) fn size(bytes: u64) -> String {
    let trimmed =
        |(count, unit)| format!("{} {unit}", format!("{count:.2}").trim_end_matches('0').trim_end_matches('.'));
    in_unit(bytes).map_or(format!("{bytes} bytes"), trimmed)
}

/// `4.963KiB` or `53B`.
pub(super) fn tight_size(bytes: u64) -> String {
    in_unit(bytes).map_or(format!("{bytes}B"), |(count, unit)| format!("{count:.3}{unit}"))
}

pub fn log_time(time: Timestamp) -> String {
    timestamp_text(time.0 / 1000, ' ', "").replace('.', ",")
}

/// Where a packaged Cassandra would keep the file.
pub fn data_file(table: &Table, generation: u32) -> String {
    format!(
        "/var/lib/cassandra/data/{}/{}-{}/nb-{generation}-big-Data.db",
        table.keyspace,
        table.name,
        table.id.0.simple()
    )
}

pub(super) fn addresses(nodes: &[NodeId], suffix: &str) -> String {
    format!("[{}]", nodes.iter().map(|node| format!("{}{suffix}", node.address())).collect::<Vec<_>>().join(", "))
}

/// Rows of tab-separated cells, each padded to the widest of its column.
pub(super) fn columns(rows: &str, gap: &str) -> String {
    let mut widths = Vec::new();
    for (index, cell) in rows.lines().flat_map(|row| row.split('\t').enumerate()) {
        widths.resize(widths.len().max(index + 1), 0);
        widths[index] = widths[index].max(cell.chars().count().min(u16::MAX.into()));
    }
    let padded =
        |row: &str| row.split('\t').zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect::<Vec<_>>();
    rows.lines().map(|row| padded(row).join(gap) + "\n").collect()
}
