//! What a record of CSV is to a table: nothing, a header, or a row and the statement that writes it.

use super::csv::Field;
use super::fields::Parsed;
use super::{Transfer, quoted_list};
use crate::cql::Quoted;
use crate::model::{Column, ColumnKind, Result, Type};
use crate::shell::cqlsh::python_string;

const NULL: &str = "null";

/// Columns with their values as CQL.
type Values<'t> = Vec<(&'t Column, String)>;

impl Transfer {
    /// One for each field; `None` for those that are skipped.
    pub(super) fn columns(&self) -> Result<Vec<Option<&Column>>> {
        self.names
            .iter()
            .map(|name| (!self.options.skip_columns.contains(name)).then(|| self.column(name)).transpose())
            .collect()
    }

    fn column_called(&self, field: &Field) -> Option<&Column> {
        self.table.columns.iter().find(|column| column.name.eq_ignore_ascii_case(field.text.trim()))
    }

    pub(super) fn are_names(&self, fields: &[Field]) -> bool {
        fields.iter().all(|field| self.column_called(field).is_some())
    }

    /// A line of spaces, or of nothing but delimiters, as a spreadsheet saves an empty row.
    pub(super) fn is_blank(&self, fields: &[Field]) -> bool {
        match fields {
            [only] => self.names.len() > 1 && only.text.trim().is_empty(),
            _ => self.options.null.is_empty() && fields.iter().all(|field| field.text.is_empty() && !field.quoted),
        }
    }

    /// Whether a space follows every delimiter, and goes into a text column.
    pub(super) fn is_spaced(&self, fields: &[Field]) -> bool {
        let is_text =
            |name: &String| self.column(name).is_ok_and(|column| matches!(column.ty, Type::Text | Type::Ascii));
        fields[1..].iter().all(|field| field.text.starts_with(' ')) && self.names[1..].iter().any(is_text)
    }

    /// cqlsh ignores what a header says. So it loses a first row, and puts columns in another order into the wrong
    /// ones.
    pub(super) fn check_header(&self, fields: &[Field]) -> Parsed<()> {
        let misplaced = |(field, name): (&Field, &String)| {
            self.column_called(field).is_some() && !field.text.trim().eq_ignore_ascii_case(name.trim())
        };
        if fields.iter().zip(&self.names).any(misplaced) {
            let listed = quoted_list(
                fields.iter().map(|field| self.column_called(field).map_or(field.text.trim(), |column| &column.name)),
            );
            return Err(format!(
                "the header does not match the columns [{}], and COPY goes by position. Name them: COPY {} ({listed}) \
                 FROM ...",
                self.names.join(", "),
                self.table_name()
            ));
        }
        let is_typed =
            |(column, literal): &(&Column, String)| !matches!(column.ty, Type::Text | Type::Ascii) && literal != NULL;
        let names_any = fields.iter().any(|field| self.column_called(field).is_some());
        if !names_any && self.values(fields).is_ok_and(|values| values.iter().any(is_typed)) {
            return Err("this is a row, and no header. Leave out HEADER = true, or put SKIPROWS = 1 in its place to pass over the line".into());
        }
        Ok(())
    }

    fn check_shape(&self, fields: &[Field]) -> Parsed<()> {
        let (found, wanted) = (fields.len(), self.names.len());
        if found != wanted {
            let count =
                |delimiter: char| fields.iter().map(|field| field.text.matches(delimiter).count()).sum::<usize>();
            let hint = match [',', ';', '\t', '|'].into_iter().find(|delimiter| count(*delimiter) + 1 >= wanted) {
                _ if found > wanted && fields[found - 1].text.is_empty() => {
                    ". The line ends with a delimiter: name one more column, and give it as SKIPCOLS".into()
                }
                _ if found > wanted => ". Name any other columns, and give them as SKIPCOLS".into(),
                Some(other) => format!(". Is it DELIMITER = '{}'?", other.escape_default()),
                None => String::new(),
            };
            return Err(format!("Invalid row length {found} should be {wanted}{hint}"));
        }
        // COPY TO marks such a row by quoting its first field alone.
        let is_marked = fields.iter().rposition(|field| field.quoted) == Some(0);
        if self.are_names(fields) && !is_marked {
            return Err(
                "These are the names of columns. Add HEADER = true, and SKIPROWS for any lines above them".into()
            );
        }
        Ok(())
    }

    /// The null marker in quotes is a value, unless the row comes from a program that quotes without need.
    fn values(&self, fields: &[Field]) -> Parsed<Values<'_>> {
        self.check_shape(fields)?;
        let (options, mut values) = (&self.options, Vec::new());
        let quotes_freely = (fields.iter())
            .any(|field| field.quoted && field.text != options.null && !options.dialect.needs_quotes(&field.text));
        for (column, field) in self.columns().map_err(|error| error.message.clone())?.into_iter().zip(fields) {
            let Some(column) = column else { continue };
            let is_null = field.text == options.null && (quotes_freely || !field.quoted);
            let literal = if is_null { Ok(NULL.into()) } else { options.literal(&column.ty, &field.text) };
            let failed =
                |problem| format!("Failed to parse {} as {}: {problem}", python_string(&field.text), column.name);
            values.push((column, literal.map_err(failed)?));
        }
        Ok(values)
    }

    /// `last_key` is the partition key and the static values of the row before, in a counter table.
    pub(super) fn statement(&self, fields: &[Field], last_key: &mut String) -> Parsed<String> {
        let mut values = self.values(fields)?;
        let has = |values: &Values, kind| values.iter().any(|(column, literal)| column.kind == kind && literal != NULL);
        // A partition with only static cells is exported as one row without clustering values.
        if has(&values, ColumnKind::Static)
            && !has(&values, ColumnKind::Clustering)
            && !has(&values, ColumnKind::Regular)
        {
            values.retain(|(column, _)| matches!(column.kind, ColumnKind::PartitionKey | ColumnKind::Static));
        }
        if let Some((column, _)) = values.iter().find(|(column, literal)| column.is_primary_key() && literal == NULL) {
            return Err(format!(
                "Cannot insert null value for primary key column '{}'. To insert empty strings, set NULL",
                column.name
            ));
        }
        if self.table.is_counter() {
            return Ok(self.counter_update(values, last_key));
        }
        let names = quoted_list(values.iter().map(|(column, _)| &*column.name));
        let literals: Vec<&str> = values.iter().map(|(_, literal)| literal.as_str()).collect();
        let ttl = self.options.ttl.map_or(String::new(), |ttl| format!(" USING TTL {ttl}"));
        Ok(format!("INSERT INTO {} ({names}) VALUES ({}){ttl};", self.table_name(), literals.join(", ")))
    }

    /// A null counter is left alone. An export repeats a static one in each row of its partition, so a repeat adds nothing.
    fn counter_update(&self, values: Values, last_key: &mut String) -> String {
        let (keys, counters): (Values, Values) = values.into_iter().partition(|(column, _)| column.is_primary_key());
        let equalities = |wanted: fn(&Column) -> bool| {
            let keys = keys.iter().filter(|(column, _)| wanted(column));
            keys.map(|(column, literal)| format!("{} = {literal}", Quoted(&column.name)))
                .collect::<Vec<_>>()
                .join(" AND ")
        };
        let key = equalities(|column| column.kind == ColumnKind::PartitionKey);
        let statics = counters.iter().filter(|(column, _)| column.kind == ColumnKind::Static);
        let shared = statics.fold(key.clone(), |all, (_, literal)| all + " " + literal);
        let is_repeat = std::mem::replace(last_key, shared) == *last_key;
        let adds = |(column, literal): &(&Column, String)| {
            literal != NULL && !(is_repeat && column.kind == ColumnKind::Static)
        };
        let adds_any = counters.iter().any(adds);
        let addition = |counter: &(&Column, String)| {
            format!("{0} = {0} + {1}", Quoted(&counter.0.name), if adds_any { &counter.1 } else { "0" })
        };
        let changed = || counters.iter().filter(|counter| adds(counter) || !adds_any);
        let only_statics = changed().all(|(column, _)| column.kind == ColumnKind::Static);
        let filter = if only_statics { key } else { equalities(|_| true) };
        format!(
            "UPDATE {} SET {} WHERE {filter};",
            self.table_name(),
            changed().map(addition).collect::<Vec<_>>().join(", ")
        )
    }
}
