//! From matching rows to result rows: selection, grouping, aggregation and the limits.

use std::rc::Rc;

use super::RowView;
use crate::cql::expr::{Accumulator, Aggregate, Context, Node};
use crate::cql::limits::{self, VALUE_OVERHEAD};
use crate::cql::value::{self, Components, Order, Value};
use crate::cql::{ColumnSpec, sorted_by};
use crate::model::{Bytes, Result, Row, Table};

/// What a query makes of its rows.
#[derive(Clone, Debug)]
pub struct Shape {
    pub columns: Rc<[ColumnSpec]>,
    /// `None` for `*`.
    pub outputs: Option<Vec<Node>>,
    /// For SELECT JSON, the columns that go into the one that is returned.
    pub json: Option<Rc<[ColumnSpec]>>,
    pub aggregates: Vec<(Aggregate, Node)>,
    pub grouping: Grouping,
    /// ORDER BY across the partitions of an IN: the columns, with true for DESC.
    pub sort: Vec<(usize, bool)>,
    pub limit: u32,
    pub per_partition_limit: u32,
}

#[derive(Clone, Debug)]
pub enum Grouping {
    /// Each row stands alone.
    None,
    Everything,
    /// Rows of a partition that agree on these.
    By(Vec<Node>),
}

#[derive(Clone, Debug)]
struct Group {
    label: Bytes,
    /// The first row, which gives what is not aggregated: key, statics and row.
    first: Option<(Components, Option<Row>, Option<Row>)>,
    accumulators: Vec<Accumulator>,
}

/// The result so far.
#[derive(Clone, Debug)]
pub struct Output {
    pub shape: Shape,
    context: Context,
    /// Finished, and not yet sent.
    pub rows: Vec<Vec<Value>>,
    /// Result rows begun, in all and in the current partition.
    pub begun: u32,
    begun_in_partition: u32,
    /// The size of the result, over all its pages.
    bytes: usize,
    group: Option<Box<Group>>,
}

/// Whether more rows are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    More,
    NextPartition,
    Done,
}

impl Output {
    pub fn new(shape: Shape, context: Context) -> Output {
        Output { shape, context, rows: Vec::new(), begun: 0, begun_in_partition: 0, bytes: 0, group: None }
    }

    pub fn start_partition(&mut self) {
        self.begun_in_partition = 0;
    }

    fn demand(&self) -> Demand {
        if self.begun >= self.shape.limit && self.shape.sort.is_empty() {
            Demand::Done
        } else if self.begun_in_partition >= self.shape.per_partition_limit {
            Demand::NextPartition
        } else {
            Demand::More
        }
    }

    fn begin(&mut self) {
        self.begun += 1;
        self.begun_in_partition += 1;
    }

    pub fn add(&mut self, key: &Components, row: &RowView) -> Result<Demand> {
        let mut label = Order::default();
        match &self.shape.grouping {
            Grouping::None => {
                self.begin();
                self.emit(Some(row), &[])?;
                return Ok(self.demand());
            }
            Grouping::Everything => {}
            Grouping::By(nodes) => {
                for node in nodes {
                    label.push(&node.ty, node.evaluate(&mut self.context, Some(row), &[])?.as_ref(), false);
                }
            }
        }
        let label = label.finish();
        if self.group.as_ref().is_none_or(|group| group.label != label) {
            self.close_group(row.table)?;
            if self.demand() != Demand::More {
                return Ok(self.demand());
            }
            self.begin();
            self.open_group(label, Some((key.clone(), row.statics.cloned(), row.row.cloned())));
        }
        let accumulators = self.group.iter_mut().flat_map(|group| &mut group.accumulators);
        for (accumulator, (_, input)) in accumulators.zip(&self.shape.aggregates) {
            accumulator.add(&input.ty, input.evaluate(&mut self.context, Some(row), &[])?)?;
        }
        Ok(Demand::More)
    }

    fn open_group(&mut self, label: Bytes, first: Option<(Components, Option<Row>, Option<Row>)>) {
        let accumulators = self.shape.aggregates.iter().map(|(aggregate, _)| Accumulator::new(*aggregate)).collect();
        self.group = Some(Box::new(Group { label, first, accumulators }));
    }

    fn close_group(&mut self, table: &Table) -> Result<()> {
        let Some(group) = self.group.take() else { return Ok(()) };
        let totals =
            group.accumulators.iter().zip(&self.shape.aggregates).map(|(total, (_, input))| total.finish(&input.ty));
        let totals = totals.collect::<Result<Vec<Value>>>()?;
        let now = self.context.wall.second();
        let first = group
            .first
            .as_ref()
            .map(|(key, statics, row)| RowView::new(table, key, statics.as_ref(), row.as_ref(), now));
        self.emit(first.as_ref(), &totals)
    }

    fn emit(&mut self, row: Option<&RowView>, totals: &[Value]) -> Result<()> {
        limits::ROWS.check(self.begun as usize)?;
        let columns = self.shape.json.as_ref().unwrap_or(&self.shape.columns);
        let mut values = Vec::with_capacity(columns.len());
        for (index, column) in columns.iter().enumerate() {
            let value = match &self.shape.outputs {
                Some(outputs) => outputs[index].evaluate(&mut self.context, row, totals)?,
                None => row.and_then(|row| row.value(index)),
            };
            let name = if self.shape.json.is_some() { column.name.len() } else { 0 };
            self.bytes += VALUE_OVERHEAD + name + value::length(&value);
            limits::RESULT.check(self.bytes)?;
            values.push(value);
        }
        if let Some(columns) = &self.shape.json {
            let mut members =
                columns.iter().zip(&values).map(|(column, value)| (&*column.name, value::to_json(&column.ty, value)));
            values = vec![Some(value::json_object(&mut members).into())];
        }
        if !self.shape.sort.is_empty() {
            // The sort key rides at the end of the row until `finish`.
            let mut order = Order::default();
            for (&(index, descending), row) in self.shape.sort.iter().zip(row.iter().cycle()) {
                order.push(&row.table.columns[index].ty, row.value(index).as_ref(), descending);
            }
            values.push(Some(order.finish()));
        }
        self.rows.push(values);
        Ok(())
    }

    /// There are no more rows.
    pub fn finish(&mut self, table: &Table) -> Result<()> {
        if self.begun == 0 && matches!(self.shape.grouping, Grouping::Everything) {
            self.open_group(Bytes::default(), None);
        }
        self.close_group(table)?;
        if !self.shape.sort.is_empty() {
            self.rows =
                sorted_by(std::mem::take(&mut self.rows), |row| row.last().cloned().flatten().unwrap_or_default());
            self.rows.truncate(self.shape.limit as usize);
            self.rows.iter_mut().for_each(|row| row.truncate(row.len() - 1));
        }
        Ok(())
    }
}
