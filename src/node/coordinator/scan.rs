//! A read of a token range: split at the ring's tokens, read from each piece's replicas, and returned in token order.

use std::rc::Rc;

use super::read::Read;
use crate::model::{Consistency, Position, ReadCommand, ReadResponse, ReadTarget, Result, Token, TokenRange};
use crate::node::Node;
use crate::node::operation::{Flow, Input, Operation, Output, Scope};
use crate::ring::Replicas;

/// Ten for each core of a node with eight.
const MAX_CONCURRENCY: u32 = 80;

/// The operation that reads `command` at a level: a single read for a key, a scan for a range.
pub(super) fn fetch(node: &Node, command: ReadCommand, consistency: Consistency) -> Result<Box<dyn Operation>> {
    Ok(match command.target {
        ReadTarget::Key(ref key) => {
            let keyspace = node.keyspace_of(command.table.id)?;
            let plan =
                node.plan_read(keyspace, node.ring.replicas(&keyspace.replication, key.token), key.token, consistency);
            Box::new(Read::new(command, plan))
        }
        ReadTarget::Range(range) => {
            let resumed = command.after.as_ref().map(|after| Token(after.key.token.0 - 1));
            let rest = TokenRange { start: resumed.map_or(range.start, |start| start.max(range.start)), ..range };
            Box::new(Scan {
                command,
                consistency,
                rest,
                pieces: 0,
                rows: 0,
                found: ReadResponse::default(),
                warning: None,
            })
        }
    })
}

#[derive(Clone, Debug)]
struct Scan {
    command: ReadCommand,
    consistency: Consistency,
    /// What has not been asked for yet. It is empty, not the whole ring, when its ends meet.
    rest: TokenRange,
    pieces: u32,
    rows: u32,
    found: ReadResponse,
    warning: Option<String>,
}

impl Scan {
    /// The read of the next piece, grown over its neighbours while they share enough live replicas.
    fn next_piece(&mut self, node: &Node) -> Result<Read> {
        let keyspace = node.keyspace_of(self.command.table.id)?;
        let end_after =
            |start: Token| node.ring.range_end(Token(start.0 + 1)).map_or(self.rest.end, |end| end.min(self.rest.end));
        let mut end = end_after(self.rest.start);
        let mut plan = node.plan_read(keyspace, node.ring.replicas(&keyspace.replication, end), end, self.consistency);
        while end < self.rest.end {
            let next = end_after(end);
            let mut shared: Replicas = node.ring.replicas(&keyspace.replication, next);
            shared.retain(|replica| plan.0.natural.contains(replica));
            let wider = node.plan_read(keyspace, shared, next, self.consistency);
            if !wider.1.with(node, &wider.0.live).is_met() {
                break;
            }
            (end, plan) = (next, wider);
        }
        let target = ReadTarget::Range(TokenRange { start: std::mem::replace(&mut self.rest.start, end), end });
        self.pieces += 1;
        Ok(Read::new(ReadCommand { target, limit: self.command.limit - self.rows, ..self.command.clone() }, plan))
    }

    /// As many pieces as should fill the limit, going by the rows that those so far have held.
    fn concurrency(&self) -> u32 {
        let wanted = u64::from(self.command.limit - self.rows) * u64::from(self.pieces);
        match self.rows {
            _ if self.pieces == 0 => 1,
            0 => MAX_CONCURRENCY,
            rows => wanted.div_ceil(u64::from(rows)).clamp(1, u64::from(MAX_CONCURRENCY)) as u32,
        }
    }

    /// Adds a piece's answer, and tells whether the scan must stop after it.
    fn collect(&mut self, piece: Output) -> bool {
        let Output::Read(response, warning) = piece else { return false };
        self.warning = self.warning.take().or(warning);
        self.rows += response.live_rows(self.command.now);
        let ReadResponse { partitions, stopped_at } = Rc::unwrap_or_clone(response);
        self.found.partitions.extend(partitions);
        let last = self.found.partitions.last().filter(|_| self.rows >= self.command.limit);
        self.found.stopped_at = stopped_at.or(last.map(|last| Position { key: last.key.clone(), clustering: None }));
        self.found.stopped_at.is_some()
    }
}

impl Operation for Scan {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        let stopped = match input {
            Input::Child(_, result) => result?.into_many().any(|piece| self.collect(piece)),
            _ => false,
        };
        if stopped || self.rest.wraps() {
            return Ok(Some(Output::Read(Rc::new(std::mem::take(&mut self.found)), self.warning.take())));
        }
        let mut reads: Vec<Box<dyn Operation>> = Vec::new();
        for _ in 0..self.concurrency() {
            if !self.rest.wraps() {
                reads.push(Box::new(self.next_piece(op.node)?));
            }
        }
        op.wait_for_all(reads)
    }
}
