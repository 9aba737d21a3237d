//! From restrictions to the keys, token ranges and clustering slices that they select.

use smallvec::SmallVec;

use super::{Bound, Restriction, Restrictions, Test, column_names};
use crate::cql::expr::Context;
use crate::cql::limits::{Budget, COMBINATIONS, VALUE_OVERHEAD};
use crate::cql::value::{self, Components, Value};
use crate::cql::{ensure, invalid, sorted_by};
use crate::model::{Bytes, Column, ColumnKind, DecoratedKey, Error, Result, Slice, Table, Token, TokenRange};
use crate::ring::Partitioner;

pub fn null_in_condition(column: &Column) -> Error {
    invalid!("Invalid null value in condition for column {}", column.name)
}

fn present(columns: &[Column], values: &[Value]) -> Result<Components> {
    values.iter().zip(columns).map(|(value, column)| value.clone().ok_or_else(|| null_in_condition(column))).collect()
}

/// Every way to pick one choice from each = and IN.
fn combinations(table: &Table, restrictions: &[Restriction], budget: &mut Budget) -> Result<SmallVec<[Components; 1]>> {
    let mut all = SmallVec::from_buf([Components::new()]);
    for restriction in restrictions {
        let columns = &table.columns[restriction.columns.clone()];
        let (Test::Eq(values) | Test::In(values)) = &restriction.test else { break };
        if restriction.multi
            && let Some(null) = values.iter().position(Option::is_none)
        {
            ensure!(!matches!(restriction.test, Test::Eq(_)), "Invalid null value for column {}", columns[null].name);
            return Err(invalid!("Invalid null value in condition for columns: [{}]", column_names(columns)));
        }
        COMBINATIONS.check(all.len().saturating_mul(values.len() / columns.len()))?;
        for prefix in std::mem::take(&mut all) {
            for choice in values.chunks(columns.len()) {
                let longer: Components = prefix.iter().cloned().chain(present(columns, choice)?).collect();
                budget.spend(longer.iter().map(|component| VALUE_OVERHEAD + component.len()).sum())?;
                all.push(longer);
            }
        }
    }
    Ok(all)
}

impl Restrictions {
    /// The partitions that = and IN name, in the order of their values.
    pub fn keys(&self, table: &Table, context: &mut Context) -> Result<SmallVec<[DecoratedKey; 1]>> {
        let mut all = combinations(table, self.of(table, ColumnKind::PartitionKey), &mut context.budget)?;
        if all.len() > 1 {
            let order = |key: &Components| value::clustering(table.partition_key(), key).unwrap_or_default().order;
            all = sorted_by(all.into_vec(), order).into();
            all.dedup_by_key(|key| order(key));
        }
        let range = self.token_bounds(context.partitioner)?;
        let mut keys = SmallVec::new();
        for components in all {
            let key = context.partitioner.decorate(value::key_bytes(&components)?);
            keys.extend((range.start != range.end && range.contains(key.token)).then_some(key));
        }
        Ok(keys)
    }

    /// What a scan covers; `None` if no token passes. Bounds in the wrong order wrap only where they filter keys.
    pub fn token_range(&self, partitioner: Partitioner) -> Result<Option<TokenRange>> {
        self.token_bounds(partitioner).map(|range| (!range.wraps()).then_some(range))
    }

    /// As in Cassandra, the minimum token as an upper bound means the end of the ring.
    fn token_bounds(&self, partitioner: Partitioner) -> Result<TokenRange> {
        let bounds = match &self.token {
            Some(Test::Eq(values)) => [Some((&values[0], true)); 2],
            Some(Test::Slice(bounds)) => {
                [0, 1].map(|side| bounds[side].as_ref().map(|bound| (&bound.values[0], bound.inclusive)))
            }
            _ => return Ok(TokenRange::ALL),
        };
        let token = |value: &Value| {
            let bytes = value.as_ref().ok_or_else(|| invalid!("Invalid null token value"))?;
            let sign = if value::integer(&bytes[..bytes.len().min(1)]) < 0 { -1 } else { 0 };
            ensure!(bytes.len() <= 16, "Invalid token value: out of range");
            Ok(bytes.iter().fold(sign, |token: i128, &byte| token << 8 | i128::from(byte)))
        };
        let mut range = TokenRange::ALL;
        if let Some((low, inclusive)) = bounds[0] {
            range.start = Token(token(low)?.saturating_sub(inclusive.into()));
        }
        if let Some((high, inclusive)) = bounds[1]
            && token(high)? != partitioner.minimum().0
        {
            range.end = Token(token(high)?.saturating_sub((!inclusive).into()));
        }
        Ok(range)
    }

    /// The runs of rows that the contiguous clustering restrictions select: sorted, disjoint and none empty. They
    /// are for so many `partitions`.
    pub fn slices(&self, table: &Table, partitions: usize, budget: &mut Budget) -> Result<Vec<Slice>> {
        let usable = &self.of(table, ColumnKind::Clustering)[..self.contiguous(table)];
        let columns = table.clustering();
        let mut slices = Vec::with_capacity(1);
        let prefixes = combinations(table, usable, budget)?;
        COMBINATIONS.check(prefixes.len().saturating_mul(partitions))?;
        for prefix in prefixes {
            let whole = Slice::prefix(value::clustering(columns, &prefix)?);
            let Some(Test::Slice(bounds)) = usable.last().map(|last| &last.test) else {
                slices.push(whole);
                continue;
            };
            let side = |upper: bool| match &bounds[usize::from(upper)] {
                // Null lies before every row on disk, whichever way the column runs.
                Some(bound) if bound.values[..] == [None] && !usable[usable.len() - 1].multi => {
                    Ok(if upper == columns[prefix.len()].descending { vec![whole.clone()] } else { Vec::new() })
                }
                Some(bound) => beyond(columns, &prefix, bound, upper),
                None => Ok(vec![whole.clone()]),
            };
            let (above, below) = (side(false)?, side(true)?);
            budget
                .spend(above.iter().chain(&below).map(|slice| slice.start.order.len() + slice.end.order.len()).sum())?;
            slices.extend(above.iter().flat_map(|above| below.iter().filter_map(|below| above.intersect(below))));
        }
        let mut slices = sorted_by(slices, |slice| slice.start.order.clone());
        slices.dedup();
        Ok(slices)
    }
}

/// The rows with a prefix whose next columns lie above a lower bound, or below an upper one.
///
/// `(a, b) > (1, 2)` is `a > 1`, and `a = 1 AND b > 2`. Those lie apart on disk when the columns differ in direction.
fn beyond(columns: &[Column], prefix: &[Bytes], bound: &Bound, upper: bool) -> Result<Vec<Slice>> {
    let full: Components = prefix.iter().cloned().chain(present(&columns[prefix.len()..], &bound.values)?).collect();
    let mut slices: Vec<Slice> = Vec::new();
    let mut outer = Slice::prefix(value::clustering(columns, prefix)?);
    for depth in prefix.len()..full.len() {
        let toward_start = upper != columns[depth].descending;
        let is_last = depth + 1 == full.len();
        // A run of columns in one direction is one slice.
        if is_last || columns[depth + 1].descending != columns[depth].descending {
            let equal = Slice::prefix(value::clustering(columns, &full[..=depth])?);
            let edge = if toward_start == (is_last && bound.inclusive) { &equal.end } else { &equal.start }.clone();
            slices.push(if toward_start { Slice { end: edge, ..outer } } else { Slice { start: edge, ..outer } });
            outer = equal;
        }
    }
    Ok(slices)
}
