//! An SSTable as JSON, laid out as `sstabledump` lays it out.

use crate::cql::cell_parts;
use crate::cql::value::{clustering, clustering_components, key_components, plain_text, temporal, to_json};
use crate::model::{
    Bytes, Cell, CellState, Column, Deletion, Expiry, Partition, Row, Second, Sorted, Table, Timestamp, Type,
    counter_total,
};

pub struct Dump<'a> {
    pub table: &'a Table,
    pub now: Second,
    /// `-t`: times as numbers.
    pub raw_times: bool,
}

fn string(text: &str) -> String {
    to_json(&Type::Text, &Some(text.into()))
}

fn member(name: &str, value: impl AsRef<str>) -> String {
    format!("\"{name}\" : {}", value.as_ref())
}

fn inline(open: char, items: &[String], close: char) -> String {
    if items.is_empty() { format!("{open} {close}") } else { format!("{open} {} {close}", items.join(", ")) }
}

/// One item on each line. No JSON string holds a raw newline, so nested blocks can be indented whole.
fn block(open: char, items: &[String], close: char) -> String {
    if items.is_empty() {
        return inline(open, items, close);
    }
    format!("{open}\n  {}\n{close}", items.join(",\n").replace('\n', "\n  "))
}

pub fn array(items: &[String]) -> String {
    block('[', items, ']')
}

impl Dump<'_> {
    pub fn key(&self, key: &Bytes) -> String {
        let columns = self.table.partition_key();
        let parts = columns.iter().zip(key_components(columns, key));
        inline('[', &parts.map(|(column, part)| string(&plain_text(&column.ty, &part))).collect::<Vec<_>>(), ']')
    }

    /// Rows show the position of their partition.
    pub fn partition(&self, partition: &Partition, position: u64) -> String {
        let position = member("position", position.to_string());
        let mut head = vec![member("key", self.key(&partition.key.key)), position.clone()];
        head.extend(partition.deletion.map(|deletion| self.deletion(deletion)));
        let mut items = Vec::from_iter(partition.statics.as_ref().map(|row| self.row("static_block", row, &position)));
        let mut bounds = self.bounds(partition).into_iter().peekable();
        for row in &partition.rows {
            items.extend(
                std::iter::from_fn(|| bounds.next_if(|(at, _)| **at <= row.clustering)).map(|(_, bound)| bound),
            );
            items.push(self.row("row", row, &position));
        }
        items.extend(bounds.map(|(_, bound)| bound));
        let kind = member("table kind", string("REGULAR"));
        block('{', &[kind, member("partition", block('{', &head, '}')), member("rows", array(&items))], '}')
    }

    /// Where one range tombstone ends just as the next begins, there is a boundary in place of two bounds.
    fn bounds<'p>(&self, partition: &'p Partition) -> Vec<(&'p Sorted, String)> {
        let marker = |kind: &str, sides: &[String]| block('{', &[&[member("type", string(kind))], sides].concat(), '}');
        let (ranges, mut bounds) = (&partition.range_tombstones, Vec::new());
        for (index, range) in ranges.iter().enumerate() {
            let start = self.bound("start", &range.slice.start, range.deletion);
            let touching = ranges[..index].last().filter(|before| before.slice.end == range.slice.start);
            let opening = match touching {
                Some(before) => {
                    bounds.pop();
                    marker("range_tombstone_boundary", &[start, self.bound("end", &before.slice.end, before.deletion)])
                }
                None => marker("range_tombstone_bound", &[start]),
            };
            let closing = marker("range_tombstone_bound", &[self.bound("end", &range.slice.end, range.deletion)]);
            bounds.extend([(&range.slice.start, opening), (&range.slice.end, closing)]);
        }
        bounds
    }

    fn bound(&self, side: &str, bound: &Sorted, deletion: Deletion) -> String {
        let prefix = clustering(self.table.clustering(), &clustering_components(bound));
        let after_rows = prefix.is_ok_and(|prefix| prefix != *bound);
        let kind = member("type", string(if after_rows == (side == "end") { "inclusive" } else { "exclusive" }));
        let members: Vec<String> =
            [Some(kind), self.clustering(bound), Some(self.deletion(deletion))].into_iter().flatten().collect();
        member(side, block('{', &members, '}'))
    }

    fn clustering(&self, clustering: &Sorted) -> Option<String> {
        let parts = clustering_components(clustering);
        let part = |(index, column): (usize, &Column)| {
            parts.get(index).map_or(string("*"), |part| to_json(&column.ty, &Some(part.clone())))
        };
        let shown: Vec<String> = self.table.clustering().iter().enumerate().map(part).collect();
        (!parts.is_empty()).then(|| member("clustering", inline('[', &shown, ']')))
    }

    fn row(&self, kind: &str, row: &Row, position: &str) -> String {
        let mut members = vec![member("type", string(kind)), position.into()];
        members.extend(self.clustering(&row.clustering));
        if let Some(marker) = row.marker {
            let liveness: Vec<String> =
                [self.stamp(marker.timestamp)].into_iter().chain(self.expiry(marker.expiry)).collect();
            members.push(member("liveness_info", inline('{', &liveness, '}')));
        }
        members.extend(row.deletion.map(|deletion| self.deletion(deletion)));
        let dropped = self.table.dropped_columns.iter().map(|(column, _)| column);
        let columns = || self.table.columns.iter().chain(dropped.clone());
        let mut cells = Vec::new();
        for column in columns()
            .filter(|column| !column.ty.is_multi_cell())
            .chain(columns().filter(|column| column.ty.is_multi_cell()))
        {
            let name = member("name", string(&column.name));
            let deletion = row.collection_deletions.iter().find(|(id, _)| *id == column.id);
            cells.extend(deletion.map(|(_, deletion)| inline('{', &[name.clone(), self.deletion(*deletion)], '}')));
            cells.extend(
                row.cells.iter().filter(|cell| cell.column == column.id).map(|cell| self.cell(column, cell, row)),
            );
        }
        members.push(member("cells", array(&cells)));
        block('{', &members, '}')
    }

    /// A cell's time and TTL are left out when they are the row's.
    fn cell(&self, column: &Column, cell: &Cell, row: &Row) -> String {
        let (path, ty) = cell_parts(column, cell, &|ty, bytes| plain_text(ty, bytes));
        let mut first = vec![member("name", string(&column.name))];
        first.extend(path.map(|path| member("path", inline('[', &[string(&path)], ']'))));
        let mut rest = Vec::from_iter(
            (row.marker.map(|marker| marker.timestamp) != Some(cell.timestamp)).then(|| self.stamp(cell.timestamp)),
        );
        let value = match cell.state {
            CellState::Deleted(at) => {
                first.push(member("deletion_info", inline('{', &[self.second("local_delete_time", at)], '}')));
                let rest: String = rest.iter().map(|member| format!(",\n  {member}")).collect();
                return format!("{{ {}{rest}\n}}", first.join(", "));
            }
            CellState::Counter => counter_total(&cell.value).to_string(),
            _ => ty.map_or(string(""), |ty| to_json(ty, &Some(cell.value.clone()))),
        };
        if let CellState::Expiring(expiry) = cell.state
            && row.marker.and_then(|marker| marker.expiry).is_none_or(|shared| shared.ttl_seconds != expiry.ttl_seconds)
        {
            rest.extend(self.expiry(Some(expiry)));
        }
        inline('{', &[first, vec![member("value", value)], rest].concat(), '}')
    }

    fn expiry(&self, expiry: Option<Expiry>) -> Vec<String> {
        let Some(Expiry { at, ttl_seconds }) = expiry else { return Vec::new() };
        vec![
            member("ttl", ttl_seconds.to_string()),
            self.second("expires_at", at),
            member("expired", (self.now > at).to_string()),
        ]
    }

    fn deletion(&self, deletion: Deletion) -> String {
        let times = [
            member("marked_deleted", self.time(deletion.timestamp.0, 1)),
            self.second("local_delete_time", deletion.at),
        ];
        member("deletion_info", inline('{', &times, '}'))
    }

    fn stamp(&self, timestamp: Timestamp) -> String {
        member("tstamp", self.time(timestamp.0, 1))
    }

    fn second(&self, name: &str, second: Second) -> String {
        member(name, self.time(second.0, 1_000_000))
    }

    /// As Java prints an instant: the fraction comes in threes, and only if there is one.
    fn time(&self, count: i64, unit_micros: i64) -> String {
        let micros = count.saturating_mul(unit_micros);
        if self.raw_times {
            return string(&count.to_string());
        }
        let text = temporal::timestamp_text(micros.div_euclid(1000), 'T', "");
        match micros.rem_euclid(1000) {
            0 => format!("\"{}Z\"", text.trim_end_matches(".000")),
            rest => format!("\"{text}{rest:03}Z\""),
        }
    }
}
