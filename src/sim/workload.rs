//! Statements that nobody types: background traffic, and bulk rows. Both go through a client like any other.

use std::rc::Rc;

use super::driver::Caller;
use super::literal::{self, Choice};
use super::queue::Due;
use super::{Outcome, Product, Settings, Sink, World};
use crate::model::{Random, Result, Span, Table, Ticket};

/// Statements of a `fill` that are under way at once.
const FILL_CONCURRENCY: u32 = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    /// Of a client of its own.
    pub settings: Rc<Settings>,
    pub table: Rc<Table>,
    /// Statements a second, on average.
    pub rate: f64,
    pub read_percent: u8,
    pub delete_percent: u8,
    /// Partitions, and rows in each.
    pub keys: u32,
    pub rows: u32,
    /// Favours the first keys by a power law; otherwise all are equally likely.
    pub hot: bool,
    /// Makes every write a lightweight transaction.
    pub conditional: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fill {
    pub client: Rc<str>,
    pub load: Load,
    pub numbers: std::ops::Range<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Load {
    /// Made-up rows, spread over this many partitions.
    Rows(Rc<Table>, u32),
    /// A statement in which `$i` stands for the number.
    Template(Rc<str>),
}

/// How the workloads' statements have ended so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TrafficCounts {
    pub succeeded: u64,
    pub failed: u64,
}

#[derive(Clone, Debug)]
struct Running {
    number: u32,
    workload: Workload,
    random: Random,
    issued: u32,
}

#[derive(Clone, Debug)]
struct Filling {
    ticket: Ticket,
    fill: Fill,
    outstanding: u32,
    done: u32,
    /// Of the first statement that failed.
    failure: Option<Outcome>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Traffic {
    running: Vec<Running>,
    started: u32,
    counts: TrafficCounts,
    fills: Vec<Filling>,
}

impl Running {
    /// Arrivals are a Poisson process.
    fn pause(&mut self) -> Span {
        let uniform = (f64::from(self.random.below(u32::MAX)) + 1.0) / 4_294_967_296.0;
        Span((-libm::log(uniform) / self.workload.rate * 1e6) as i64)
    }

    fn statement(&mut self) -> Result<String> {
        let Running { workload, random, issued, .. } = self;
        let partition = if workload.hot {
            let uniform = f64::from(random.below(u32::MAX)) / 4_294_967_296.0;
            (libm::pow(f64::from(workload.keys) + 1.0, uniform) as u32).saturating_sub(1)
        } else {
            random.below(workload.keys)
        };
        *issued = issued.wrapping_add(1) & i32::MAX as u32;
        let choice = Choice { key: None, partition, row: random.below(workload.rows), value: *issued };
        match random.below(100) as u8 {
            roll if roll < workload.read_percent => literal::select(&workload.table, choice),
            roll if roll < workload.read_percent + workload.delete_percent => {
                literal::delete(&workload.table, choice, workload.conditional)
            }
            _ if workload.conditional => literal::compare_and_set(&workload.table, choice, random.below(6)),
            _ => literal::write(&workload.table, choice),
        }
    }
}

impl Load {
    fn statement(&self, number: u32) -> Result<String> {
        match self {
            Load::Rows(table, partitions) => literal::write(
                table,
                Choice { key: None, partition: number % partitions, row: number / partitions, value: number },
            ),
            Load::Template(text) => Ok(text.replace("$i", &number.to_string())),
        }
    }
}

impl World {
    pub fn workloads(&self) -> impl Iterator<Item = &Workload> {
        self.traffic.running.iter().map(|running| &running.workload)
    }

    pub fn traffic_counts(&self) -> TrafficCounts {
        self.traffic.counts
    }

    /// Starts a workload, in place of any with the same client's name.
    pub(super) fn start_workload(&mut self, workload: Workload) -> Result<()> {
        literal::select(&workload.table, Choice { key: None, partition: 0, row: 0, value: 0 })?;
        self.stop_workloads(Some(&workload.settings.name));
        self.drivers.configure(workload.settings.clone());
        self.traffic.started += 1;
        let number = self.traffic.started;
        let mut running =
            Running { number, workload, random: Random::new(self.seed, "workload", number.into()), issued: 0 };
        self.wire.schedule(running.pause(), Ticket::NONE, Due::Arrival(number));
        self.traffic.running.push(running);
        Ok(())
    }

    pub(super) fn stop_workloads(&mut self, name: Option<&str>) {
        self.traffic.running.retain(|running| name.is_some_and(|name| *running.workload.settings.name != *name));
    }

    pub(super) fn arrive(&mut self, number: u32, sink: &mut Sink) {
        let Some(running) = self.traffic.running.iter_mut().find(|running| running.number == number) else { return };
        self.wire.schedule(running.pause(), Ticket::NONE, Due::Arrival(number));
        if !self.operator.wants_quiet() {
            let (statement, client) = (running.statement(), running.workload.settings.name.clone());
            let ticket = self.next_ticket();
            if statement.and_then(|text| self.invoke(&client, text.into(), ticket, Caller::Workload, sink)).is_err() {
                self.traffic.counts.failed += 1;
            }
        }
    }

    pub(super) fn start_fill(&mut self, fill: Fill, ticket: Ticket, sink: &mut Sink) {
        self.traffic.fills.push(Filling { ticket, fill, outstanding: 0, done: 0, failure: None });
        self.feed_fill(self.traffic.fills.len() - 1, sink);
    }

    /// Keeps a fill's statements going until the last or the first error, and then ends it.
    fn feed_fill(&mut self, index: usize, sink: &mut Sink) {
        loop {
            let filling = &mut self.traffic.fills[index];
            let has_room = filling.outstanding < FILL_CONCURRENCY && filling.failure.is_none();
            let Some(number) = has_room.then(|| filling.fill.numbers.next()).flatten() else { break };
            let (statement, client, caller) =
                (filling.fill.load.statement(number), filling.fill.client.clone(), Caller::Fill(filling.ticket));
            let ticket = self.next_ticket();
            match statement.and_then(|text| self.invoke(&client, text.into(), ticket, caller, sink)) {
                Ok(()) => self.traffic.fills[index].outstanding += 1,
                Err(error) => self.traffic.fills[index].failure = Some(Err(error).into()),
            }
        }
        if self.traffic.fills[index].outstanding == 0 {
            let Filling { ticket, done, failure, .. } = self.traffic.fills.remove(index);
            let outcome = failure.unwrap_or_else(|| Ok(Product::Note(format!("{done} statements done."))).into());
            sink.finish(self.time(), ticket, outcome);
        }
    }

    pub(super) fn count_background(&mut self, caller: Caller, outcome: &Outcome, sink: &mut Sink) {
        match self.traffic.fills.iter().position(|filling| caller == Caller::Fill(filling.ticket)) {
            Some(index) => {
                let filling = &mut self.traffic.fills[index];
                filling.outstanding -= 1;
                filling.done += 1;
                if filling.failure.is_none() && outcome.result.is_err() {
                    filling.failure = Some(outcome.clone());
                }
                self.feed_fill(index, sink);
            }
            None if outcome.result.is_err() => self.traffic.counts.failed += 1,
            None => self.traffic.counts.succeeded += 1,
        }
    }
}
