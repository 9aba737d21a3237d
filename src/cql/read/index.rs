//! Which index answers which test, and the search that replicas carry out.

use std::rc::Rc;

use super::RowView;
use super::filter::Predicate;
use crate::cql::restrictions::{Restriction, Test};
use crate::cql::value::{Value, key_components, parts, stride};
use crate::model::{Bytes, DecoratedKey, Index, IndexTarget, Lookup, Row, Second, Table, Type};

/// One test only: a row whose columns are spread over replicas may pass several tests on none of them.
pub struct Search {
    pub table: Rc<Table>,
    pub predicate: Predicate,
    pub now: Second,
}

impl Lookup for Search {
    fn matches(&self, key: &DecoratedKey, statics: Option<&Row>, row: Option<&Row>) -> bool {
        let key = key_components(self.table.partition_key(), &key.key);
        self.predicate.accepts(&RowView::new(&self.table, &key, statics, row, self.now))
    }
}

/// The indexes that can answer a test of one column, storage-attached ones last.
pub fn supporting<'t>(table: &'t Table, column: usize, test: &Test) -> Vec<&'t Rc<Index>> {
    let column = &table.columns[column];
    let supports = |index: &&Rc<Index>| {
        index.column == column.id
            && match (test, index.target) {
                (Test::Eq(_), IndexTarget::Simple | IndexTarget::Full) => true,
                (Test::Slice(_), IndexTarget::Simple) => index.class.is_some() && has_ranges(&column.ty),
                (Test::Contains(all), target) => all.iter().any(|one| match (&one.key, &one.value) {
                    (Some(_), Some(_)) => target == IndexTarget::Entries,
                    (Some(_), None) => target == IndexTarget::Keys,
                    (None, _) => target == IndexTarget::Values,
                }),
                _ => false,
            }
    };
    let of_kind =
        |attached: bool| table.indexes.iter().filter(supports).filter(move |index| index.class.is_some() == attached);
    of_kind(false).chain(of_kind(true)).collect()
}

/// Whether a storage-attached index keeps this type in order.
fn has_ranges(ty: &Type) -> bool {
    !matches!(ty, Type::Text | Type::Ascii | Type::Boolean | Type::Uuid | Type::Frozen(_) | Type::Tuple(_))
}

pub fn is_supported(table: &Table, restriction: &Restriction) -> bool {
    !(table.indexes.is_empty() || restriction.multi && restriction.is_slice())
        && restriction.columns.clone().any(|column| !supporting(table, column, &restriction.test).is_empty())
}

/// Whether the restrictions need no filtering: one plain index answers them all, or the storage-attached ones do.
pub fn cover(table: &Table, restrictions: &[&Restriction]) -> bool {
    table.indexes.iter().any(|leader| {
        let in_group =
            |index: &&Rc<Index>| if leader.class.is_some() { index.class.is_some() } else { *index == leader };
        restrictions.iter().all(|restriction| {
            let several = matches!(&restriction.test, Test::Contains(all) if all.len() > 1);
            (!several || leader.class.is_some())
                && restriction
                    .columns
                    .clone()
                    .all(|column| supporting(table, column, &restriction.test).iter().any(in_group))
        })
    })
}

pub fn ignores_case(index: &Index) -> bool {
    index.options.get("case_sensitive").is_some_and(|setting| setting.eq_ignore_ascii_case("false"))
}

/// Equality or CONTAINS on text, as an index with `case_sensitive: false` sees it.
pub fn matches_in_any_case(ty: &Type, held: &Bytes, test: &Test) -> bool {
    let folded = |value: &Value| value.as_ref().map(|bytes| String::from_utf8_lossy(bytes).to_lowercase());
    let same = |held: &Value, wanted: Option<&Value>| wanted.is_none_or(|wanted| folded(held) == folded(wanted));
    match test {
        Test::Eq(wanted) => same(&Some(held.clone()), wanted.first()),
        Test::Contains(wanted) => parts(ty, held).chunks(stride(ty)).any(|entry| {
            same(&entry[0], wanted[0].key.as_ref()) && same(&entry[entry.len() - 1], wanted[0].value.as_ref())
        }),
        _ => false,
    }
}
