//! COPY TO.

use super::csv::Field;
use super::fields::{DOUBLE_PRECISION, FLOAT_PRECISION};
use super::{FILES, Transfer, quoted_list};
use crate::cql::value::Value;
use crate::cql::{ColumnSpec, Rows};
use crate::model::{Error, Result, Type};
use crate::shell::Step;
use crate::shell::cqlsh::python_string;
use crate::shell::files::Files;
use crate::shell::task::{Task, Work};
use crate::sim::{Action, Outcome, Product, World};

#[derive(Clone, Debug)]
pub struct Export(Transfer);

impl Export {
    pub(super) fn start(mut transfer: Transfer) -> Result<Step> {
        // The console rounds as cqlsh does. A file must read back the same.
        if transfer.file.is_none() {
            transfer.options.float_precision.get_or_insert(FLOAT_PRECISION);
            transfer.options.double_precision.get_or_insert(DOUBLE_PRECISION);
        }
        transfer.names.iter().try_for_each(|name| transfer.column(name).map(drop))?;
        let key = quoted_list(transfer.table.partition_key().iter().map(|column| &*column.name));
        let bounds = [(">", transfer.options.begin_token), ("<=", transfer.options.end_token)];
        let bounds =
            bounds.into_iter().filter_map(|(operator, token)| Some(format!("token({key}) {operator} {}", token?)));
        let bounds: String =
            ["WHERE", "AND"].into_iter().zip(bounds).map(|(joint, bound)| format!(" {joint} {bound}")).collect();
        let text = format!(
            "SELECT {} FROM {}{bounds};",
            quoted_list(transfer.names.iter().map(String::as_str)),
            transfer.table_name()
        );
        let select = Action::Cql { client: transfer.client.clone(), text: text.into() };
        Ok(Step::Drive(select, Task(Box::new(Work::Export(Export(transfer))))))
    }

    /// Nothing is written unless every row was read.
    pub fn finish(&self, outcome: &Outcome, files: &dyn Files, world: &World) -> Result<Product> {
        let Product::Rows(rows) = outcome.result.as_ref().map_err(Error::clone)? else { return Ok(Product::Nothing) };
        let Export(transfer) = self;
        let Some(file) = &transfer.file else {
            return Ok(self
                .csv(rows, 0..rows.rows.len())
                .strip_suffix('\n')
                .map_or(Product::Nothing, |text| Product::Note(text.into())));
        };
        let (count, most) = (rows.rows.len(), transfer.options.max_output_lines);
        let size = most.unwrap_or(count).max(1);
        let parts = count.div_ceil(size).max(1);
        FILES.check(parts)?;
        for part in 0..parts {
            let name = if part == 0 { file.clone() } else { format!("{file}.{part}") };
            let written = files.write(&name, &self.csv(rows, part * size..count.min((part + 1) * size)));
            written
                .map_err(|error| Error::usage(format!("Can't open {} for writing: {error}", python_string(&name))))?;
        }
        Ok(Product::Note(format!(
            "{}{count} rows exported to {parts} files in {}.",
            transfer.heading(),
            transfer.duration(world)
        )))
    }

    /// Quotes tell a value from the null marker, and a row from a header. [`Transfer::values`] reads them so.
    fn csv(&self, rows: &Rows, range: std::ops::Range<usize>) -> String {
        let (transfer, mut text) = (&self.0, String::new());
        let (options, is_file) = (&transfer.options, transfer.file.is_some());
        if options.header {
            let name = |name: &String| Field { guarded: is_file, ..Field::new(name.clone()) };
            options.dialect.write(&mut transfer.names.iter().map(name), &mut text);
        }
        let field = |(value, column): (&Value, &ColumnSpec)| {
            let Some(value) = value else { return Field::new(options.null.clone()) };
            let text = options.field(&column.ty, value);
            let guarded = is_file && matches!(column.ty, Type::Text | Type::Ascii);
            Field { quoted: text == options.null, guarded, text }
        };
        for row in &rows.rows[range] {
            let mut fields: Vec<Field> = row.iter().zip(&*rows.columns).map(field).collect();
            fields[0].quoted |= transfer.are_names(&fields);
            options.dialect.write(&mut fields.into_iter(), &mut text);
        }
        text
    }
}
