//! Restrictions that keys and slices cannot express, tested row by row.

use std::rc::Rc;

use super::RowView;
use crate::cql::restrictions::{Contained, Restriction, Test};
use crate::cql::value::{Value, compare, order, part_type, parts, stride};
use crate::cql::{bail, ensure, sorted_by};
use crate::model::{Bytes, ColumnKind, Index, Result, Table, Type};

/// A test of one column.
#[derive(Clone, Debug)]
pub struct Predicate {
    pub column: usize,
    /// The choices of an IN are sorted.
    pub test: Test,
    /// An index that can answer it.
    pub index: Option<Rc<Index>>,
}

/// Whether a collection has a key, a value or an entry.
pub fn holds(ty: &Type, collection: &Bytes, wanted: &Contained) -> bool {
    let stride = stride(ty);
    let matches = |entry: &[Value], side: usize, wanted: &Option<Value>| {
        wanted.as_ref().zip(part_type(ty, side)).is_none_or(|(wanted, ty)| compare(ty, &entry[side], wanted).is_eq())
    };
    parts(ty, collection)
        .chunks(stride)
        .any(|entry| matches(entry, 0, &wanted.key) && matches(entry, stride - 1, &wanted.value))
}

impl Predicate {
    /// Splits a restriction into tests of single columns and single elements.
    pub fn split(restriction: &Restriction, table: &Table, out: &mut Vec<Predicate>) -> Result<()> {
        let (first, width) = (restriction.columns.start, restriction.columns.len());
        let tests: Vec<(usize, Test)> = match &restriction.test {
            Test::Slice(_) if restriction.multi => {
                bail!("Multi-column slice restrictions cannot be used for filtering.")
            }
            Test::In(_) if width > 1 => bail!("Multicolumn IN filters are not supported"),
            Test::In(choices) => {
                let sorted = sorted_by(choices.to_vec(), |choice| order(&table.columns[first].ty, choice));
                vec![(first, Test::In(sorted.into()))]
            }
            Test::Eq(values) => (first..).zip(values.iter().map(|value| Test::Eq([value.clone()].into()))).collect(),
            Test::Contains(all) => all.iter().map(|one| (first, Test::Contains(vec![one.clone()]))).collect(),
            test => vec![(first, test.clone())],
        };
        for (column, test) in tests {
            let name = &table.columns[column].name;
            let has_null = match &test {
                Test::Eq(values) => values.contains(&None),
                Test::In(_) => false,
                Test::Slice(bounds) => bounds.iter().flatten().any(|bound| bound.values.contains(&None)),
                Test::Contains(one) => match (&one[0].key, &one[0].value) {
                    (Some(None), Some(_)) => bail!("Unsupported null map key for column {name}"),
                    (Some(_), Some(None)) => bail!("Unsupported null map value for column {name}"),
                    (key, value) => [key, value].contains(&&Some(None)),
                },
            };
            ensure!(!has_null, "Unsupported null value for column {name}");
            let index = super::index::supporting(table, column, &test).pop().cloned();
            out.push(Predicate { column, test, index });
        }
        Ok(())
    }

    /// Whether the answer is the same for every row of a partition.
    pub fn is_per_partition(&self, table: &Table) -> bool {
        matches!(table.columns[self.column].kind, ColumnKind::PartitionKey | ColumnKind::Static)
    }

    pub fn accepts(&self, row: &RowView) -> bool {
        let (ty, value) = (&row.table.columns[self.column].ty, row.value(self.column));
        let Some(bytes) = &value else { return false };
        if let Some(index) = &self.index
            && super::index::ignores_case(index)
        {
            return super::index::matches_in_any_case(ty, bytes, &self.test);
        }
        match &self.test {
            Test::Eq(choices) | Test::In(choices) => {
                choices.binary_search_by(|choice| compare(ty, choice, &value)).is_ok()
            }
            Test::Contains(all) => all.iter().all(|wanted| holds(ty, bytes, wanted)),
            Test::Slice(bounds) => bounds.iter().zip([false, true]).all(|(bound, upper)| {
                bound.as_ref().is_none_or(|bound| {
                    let order = compare(ty, &value, &bound.values[0]);
                    if order.is_eq() { bound.inclusive } else { order.is_lt() == upper }
                })
            }),
        }
    }
}
