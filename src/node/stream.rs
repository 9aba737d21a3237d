//! Streaming: the receiver pulls chunks from a snapshot that the source took when the session began.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::operation::{Activity, Callback, DONE, Flow, Input, Operation, Scope, WAIT};
use super::task::{Connection, RETRY_INTERVAL, Task, delegate};
use super::{Message, Node, NodeEvent, Reply, Request, Verb};
use crate::model::{NodeId, Result, Span, TableId, Time, Timestamp, TokenRange};
use crate::storage::{Chunk, Export};

const CHUNK_BYTES: u32 = 64 << 10;
/// Opening files and framing a chunk.
const CHUNK_OVERHEAD: Span = Span::millis(5);
/// Asking for this chunk closes the session.
const COMPLETE: u32 = u32::MAX;
const MAX_IDLE: Span = Span::seconds(30);

pub type Part = Rc<(TableId, Chunk)>;

/// All that one node is to send another.
#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub source: NodeId,
    pub target: NodeId,
    pub tables: Vec<(TableId, Vec<TokenRange>)>,
}

/// Gathers ranges into one session for each source and target.
#[derive(Default)]
pub(super) struct StreamPlan(BTreeMap<(NodeId, NodeId), BTreeMap<TableId, Vec<TokenRange>>>);

impl StreamPlan {
    pub fn add(&mut self, source: NodeId, target: NodeId, table: TableId, range: TokenRange) {
        self.0.entry((source, target)).or_default().entry(table).or_default().push(range);
    }

    pub fn add_keyspace(&mut self, node: &Node, source: NodeId, target: NodeId, keyspace: &str, range: TokenRange) {
        for table in node.schema.tables().filter(|table| *table.keyspace == *keyspace) {
            self.add(source, target, table.id, range);
        }
    }

    pub fn run(self, op: &mut Scope) -> Flow {
        let sessions = self.0.into_iter().map(|((source, target), tables)| {
            delegate(target, Task::Fetch(Rc::new(Session { source, target, tables: tables.into_iter().collect() })))
        });
        op.wait_for_all(sessions.collect())
    }
}

/// The receiving end.
#[derive(Clone, Debug)]
pub(super) struct Fetch {
    session: Rc<Session>,
    connection: Connection,
    received: Vec<Part>,
    /// As it began. Held against the same record at the end, so that no clock need be right.
    truncated_at: BTreeMap<TableId, Timestamp>,
}

impl Fetch {
    pub fn new(session: Rc<Session>) -> Fetch {
        Fetch {
            connection: Connection::to(session.source),
            session,
            received: Vec::new(),
            truncated_at: BTreeMap::new(),
        }
    }

    fn bytes(&self) -> u64 {
        self.received.iter().map(|part| part.1.bytes.len() as u64).sum()
    }

    fn finish(&mut self, op: &mut Scope) -> Flow {
        op.send(self.session.source, Request::Stream(self.session.clone(), COMPLETE));
        for parts in self.received.chunk_by(|a, b| a.0 == b.0) {
            // The table may have been dropped or truncated since the source took its snapshot.
            let table = parts[0].0;
            let is_truncated = op.node.system.truncated_at.get(&table) != self.truncated_at.get(&table);
            if op.node.schema.table_by_id(table).is_some() && !is_truncated {
                op.node.store.import(table, &parts.iter().map(|part| part.1.clone()).collect::<Vec<_>>())?;
            }
        }
        op.node.tend_store(op.ctx);
        let partitions = self.received.iter().map(|part| part.1.partitions).sum();
        op.ctx.record(NodeEvent::Streamed { session: self.session.clone(), partitions, bytes: self.bytes() });
        DONE
    }
}

impl Operation for Fetch {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        match input {
            Input::Start => {
                self.truncated_at = op.node.system.truncated_at.clone();
                op.ctx.record(NodeEvent::StreamStarted(self.session.clone()));
            }
            Input::Reply(_, reply) => {
                self.connection.hear(&reply, op)?;
                match reply {
                    Reply::Chunk(number, part) if number as usize == self.received.len() => match part {
                        Some(part) => self.received.push(part),
                        None => return self.finish(op),
                    },
                    _ => return WAIT,
                }
            }
            _ => {}
        }
        self.connection.send(Request::Stream(self.session.clone(), self.received.len() as u32), op)
    }

    fn activity(&self) -> Option<Activity> {
        Some(Activity::Receiving { from: self.session.source, bytes: self.bytes() })
    }
}

/// The sending end.
#[derive(Clone, Debug)]
pub(super) struct Serve {
    receiver: Callback,
    exports: VecDeque<(TableId, Export)>,
    prepared: u32,
    /// Kept for when the receiver asks for it again.
    last: Option<Part>,
    ready_at: Time,
    bytes: u64,
}

impl Serve {
    /// `None` unless chunk `number` begins a session.
    pub fn open(session: &Session, number: u32, receiver: Callback, node: &Node) -> Option<Serve> {
        let known = session.tables.iter().filter(|(table, _)| node.schema.table_by_id(*table).is_some());
        let exports = known.map(|(table, ranges)| (*table, node.store.export(*table, ranges)));
        (number == 0).then(|| Serve {
            receiver,
            exports: exports.collect(),
            prepared: 0,
            last: None,
            ready_at: Time::default(),
            bytes: 0,
        })
    }

    fn next_part(&mut self) -> Result<Option<Part>> {
        while let Some((table, export)) = self.exports.front_mut() {
            if let Some(chunk) = export.next_chunk(CHUNK_BYTES)? {
                return Ok(Some(Rc::new((*table, chunk))));
            }
            self.exports.pop_front();
        }
        Ok(None)
    }

    fn send(&mut self, number: u32, op: &mut Scope) -> Flow {
        if number == self.prepared {
            self.last = self.next_part()?;
            self.prepared += 1;
            let bytes = self.last.as_ref().map_or(0, |part| part.1.bytes.len() as u64);
            self.bytes += bytes;
            let throttle = Span((bytes * 1_000_000 / op.node.config.stream_throughput_outbound) as i64);
            self.ready_at = op.now() + CHUNK_OVERHEAD + throttle;
        }
        // While the throttle holds a chunk back, the receiver still needs a sign of life.
        let delay = (self.ready_at - op.now()).max(Span::ZERO);
        let (reply, delay) = if delay > RETRY_INTERVAL {
            (Reply::Working, Span::ZERO)
        } else {
            (Reply::Chunk(self.prepared - 1, self.last.clone()), delay)
        };
        let message = Message::Reply { op: self.receiver.op, verb: Verb::StreamRsp, reply };
        op.ctx.host.send(self.receiver.node, message, delay, op.ctx.cause);
        op.set_alarm(MAX_IDLE)
    }
}

impl Operation for Serve {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        match input {
            Input::Start => self.send(0, op),
            Input::Asked(number) if number != COMPLETE => self.send(number, op),
            _ => op.vanish(),
        }
    }

    fn activity(&self) -> Option<Activity> {
        Some(Activity::Sending { to: self.receiver.node, bytes: self.bytes })
    }
}
