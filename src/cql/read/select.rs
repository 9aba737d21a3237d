//! A SELECT under way: it asks for reads and is fed their answers until a page is full.
//!
//! An answer may stop short, because of its limit or because one replica's tombstones hid another's rows. The next
//! read then resumes from there. That one loop is paging, filtering and short-read protection.

use std::collections::VecDeque;
use std::rc::Rc;

use super::RowView;
use super::filter::Predicate;
use super::shape::{Demand, Grouping, Output};
use crate::cql::value::{self, Components};
use crate::cql::{Env, Rows};
use crate::model::{
    Consistency, DecoratedKey, Partition, Position, ReadCommand, ReadResponse, ReadTarget, Result, Row, Slice,
};

/// The most rows that one read asks for.
const MAX_BATCH: u32 = 10_000;
/// The most partitions of an IN that are read at once.
const MAX_CONCURRENT: usize = 128;

#[derive(Clone, Debug)]
pub struct Select {
    /// What every read of this query has in common.
    template: ReadCommand,
    /// What is still to be read, the next one last.
    targets: Vec<ReadTarget>,
    /// How far the next target has been read.
    after: Option<Position>,
    /// Answers for later targets, waiting for the current one to end.
    early: VecDeque<Rc<ReadResponse>>,
    /// A replica with newer data is silent about a row that another one lists. So where several are asked, the rows
    /// that an index gives are only candidates, and are read again by key.
    rechecks: bool,
    candidates: Option<Rc<ReadResponse>>,
    filter: Vec<Predicate>,
    distinct: bool,
    /// A partition without rows still shows its static cells.
    whole_partitions: bool,
    open: Option<Open>,
    output: Output,
    page_size: u32,
    /// How many rows a read asks for when there is no telling how many will match. It doubles.
    batch: u32,
    done: bool,
}

/// The partition that the reads have reached.
#[derive(Clone, Debug)]
struct Open {
    key: DecoratedKey,
    components: Components,
    statics: Option<Box<Row>>,
    has_rows: bool,
    /// Nothing more is wanted from it.
    spent: bool,
}

/// Whether a read at this level hears from several replicas.
pub(super) fn reconciles(consistency: Consistency) -> bool {
    !matches!(consistency, Consistency::One | Consistency::LocalOne)
}

/// What planning decided.
pub(super) struct Route {
    pub template: ReadCommand,
    /// The first one last.
    pub targets: Vec<ReadTarget>,
    pub filter: Vec<Predicate>,
    pub distinct: bool,
    pub whole_partitions: bool,
}

impl Select {
    pub(super) fn new(route: Route, output: Output, env: &Env) -> Result<Box<Select>> {
        let Route { template, targets, filter, distinct, whole_partitions } = route;
        let page_size = env.page_size.filter(|&size| size > 0).unwrap_or(u32::MAX);
        let mut select = Box::new(Select {
            rechecks: template.lookup.is_some() && reconciles(env.consistency),
            candidates: None,
            template,
            targets,
            after: None,
            early: VecDeque::new(),
            filter,
            distinct,
            whole_partitions,
            open: None,
            output,
            page_size,
            batch: page_size.clamp(100, MAX_BATCH),
            done: false,
        });
        if distinct {
            select.template.per_partition_limit = 1;
        } else if select.is_one_to_one() {
            select.template.per_partition_limit = select.output.shape.per_partition_limit;
        }
        select.finish_if_read().map(|()| select)
    }

    /// Whether each live row that is read is a row of the result.
    fn is_one_to_one(&self) -> bool {
        self.filter.is_empty() && matches!(self.output.shape.grouping, Grouping::None)
    }

    /// How many more rows this page takes.
    fn wanted(&self) -> u32 {
        let shape = &self.output.shape;
        match () {
            () if self.done => 0,
            () if !shape.sort.is_empty() => u32::MAX,
            () => self.page_size.saturating_sub(self.output.rows.len() as u32),
        }
    }

    /// The reads to run next, all at once. None means that the page is complete.
    pub fn reads(&mut self) -> Vec<ReadCommand> {
        if let Some(candidates) = &self.candidates {
            return candidates.partitions.iter().map(|partition| self.recheck(partition)).collect();
        }
        let (wanted, shape) = (self.wanted(), &self.output.shape);
        let limit = match self.is_one_to_one() {
            true if shape.sort.is_empty() => wanted.min(shape.limit - self.output.begun),
            true => shape.limit,
            false => self.batch,
        };
        let count = if self.after.is_some() { 1 } else { MAX_CONCURRENT }.min(wanted as usize).min(limit as usize);
        let command = |target: &ReadTarget| ReadCommand {
            target: target.clone(),
            limit,
            after: self.after.clone(),
            ..self.template.clone()
        };
        self.targets.iter().rev().take(count).map(command).collect()
    }

    fn recheck(&self, candidate: &Partition) -> ReadCommand {
        let whole = ReadCommand::key(self.template.table.clone(), candidate.key.clone(), self.template.now);
        match &candidate.rows[..] {
            [] => ReadCommand { slices: Rc::new([]), ..whole },
            rows => {
                ReadCommand { slices: rows.iter().map(|row| Slice::prefix(row.clustering.clone())).collect(), ..whole }
            }
        }
    }

    /// Takes the answers to [`Select::reads`], in its order, each reconciled across replicas.
    pub fn feed(&mut self, mut responses: Vec<Rc<ReadResponse>>) -> Result<()> {
        if let Some(candidates) = self.candidates.take() {
            let partitions = responses.iter().flat_map(|response| response.partitions.iter().cloned()).collect();
            responses = vec![Rc::new(ReadResponse { partitions, stopped_at: candidates.stopped_at.clone() })];
        } else if self.rechecks && responses.iter().any(|response| !response.partitions.is_empty()) {
            self.candidates = responses.pop();
            return Ok(());
        }
        self.batch = if self.rechecks { MAX_CONCURRENT as u32 } else { MAX_BATCH.min(self.batch * 2) };
        let mut fresh = responses.into_iter();
        while let Some(response) = fresh.next().or_else(|| self.early.pop_front()) {
            self.consume(&response)?;
            if self.after.is_some() || self.targets.is_empty() || self.wanted() == 0 {
                self.early.extend(fresh);
                break;
            }
        }
        self.finish_if_read()
    }

    /// The finished page, and whether there may be another. For that, the loop simply goes on.
    pub fn page(&mut self) -> Result<(Rows, bool)> {
        self.early.clear();
        let finished = &mut self.output.rows;
        let rest = finished.split_off(finished.len().min(self.page_size as usize));
        let rows = Rows { columns: self.output.shape.columns.clone(), rows: std::mem::replace(finished, rest) };
        Ok((rows, !self.done || !self.output.rows.is_empty()))
    }

    fn finish_if_read(&mut self) -> Result<()> {
        if self.targets.is_empty() && !self.done {
            self.done = true;
            self.output.finish(&self.template.table)?;
        }
        Ok(())
    }

    fn consume(&mut self, response: &ReadResponse) -> Result<()> {
        for partition in &response.partitions {
            if self.open.as_ref().is_some_and(|open| open.key != partition.key) {
                self.close()?;
            }
            if self.targets.is_empty() {
                return Ok(());
            }
            self.take_rows(partition)?;
        }
        self.after = response.stopped_at.clone();
        match (&mut self.after, &self.open) {
            (Some(after), Some(open)) if after.key == open.key && after.clustering.is_some() && !open.spent => {
                return Ok(());
            }
            (Some(after), Some(open)) if after.key == open.key => after.clustering = None,
            _ => {}
        }
        self.close()?;
        let is_key = matches!(self.targets.last(), Some(ReadTarget::Key(_)));
        if self.after.as_ref().is_none_or(|after| is_key && after.clustering.is_none()) {
            self.after = None;
            self.targets.pop();
        }
        Ok(())
    }

    fn take_rows(&mut self, partition: &Partition) -> Result<()> {
        let (table, now) = (&*self.template.table, self.template.now);
        let open = self.open.get_or_insert_with(|| {
            self.output.start_partition();
            let components = value::key_components(table.partition_key(), &partition.key.key);
            let view = RowView::new(table, &components, partition.statics.as_deref(), None, now);
            let spent = !self.filter.iter().all(|test| !test.is_per_partition(table) || test.accepts(&view));
            Open { key: partition.key.clone(), components, statics: partition.statics.clone(), has_rows: false, spent }
        });
        let mut rows = partition.rows.iter().filter(|row| row.is_live(now));
        while !open.spent
            && let Some(row) = if self.template.reversed { rows.next_back() } else { rows.next() }
        {
            open.has_rows = true;
            let view = RowView::new(table, &open.components, open.statics.as_deref(), Some(row), now);
            if self.filter.iter().all(|test| test.is_per_partition(table) || test.accepts(&view)) {
                let demand = self.output.add(&open.components, &view)?;
                open.spent = self.distinct || demand != Demand::More;
                if demand == Demand::Done {
                    self.targets.clear();
                }
            }
        }
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        let Some(open) = self.open.take() else { return Ok(()) };
        let (table, now) = (&*self.template.table, self.template.now);
        let has_statics = open.statics.as_ref().is_some_and(|statics| statics.is_live(now));
        if has_statics && self.whole_partitions && !open.has_rows && !open.spent {
            let view = RowView::new(table, &open.components, open.statics.as_deref(), None, now);
            if self.output.add(&open.components, &view)? == Demand::Done {
                self.targets.clear();
            }
        }
        Ok(())
    }
}
