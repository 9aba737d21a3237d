//! How a node answers another's request.

use std::rc::Rc;

use super::coordinator::LeadCounter;
use super::operation::{Callback, Input, Parent};
use super::stream::Serve;
use super::system::StoredBatch;
use super::{Context, Message, Node, NodeEvent, Reply, Request, Verb};
use crate::model::{Error, Mutation, ReadCommand, Result, Span};
use crate::storage::digest;

/// The time to answer from memory.
const BOOKKEEPING_COST: Span = Span(40);

/// How a request was dealt with.
enum Served {
    Now(Reply, Span),
    /// The reply tells that something is written, so it follows the commit log's rules.
    Written(Reply, Span),
    /// An operation replies later, or no reply is due.
    Silently,
}

impl Node {
    pub(super) fn serve(&mut self, callback: Callback, request: Request, age: Span, ctx: &mut Context) {
        let verb = request.verb();
        if self.drained || self.request_timeout(verb).is_some_and(|timeout| age > timeout) {
            return;
        }
        let message = |reply| Message::Reply { op: callback.op, verb: verb.reply(), reply };
        match self.handle(callback, request, ctx) {
            Ok(Served::Now(reply, cost)) => ctx.host.send(callback.node, message(reply), cost, ctx.cause),
            Ok(Served::Written(reply, cost)) => self.acknowledge(callback.node, message(reply), cost, ctx),
            Ok(Served::Silently) => {}
            Err(error) => {
                ctx.record(NodeEvent::Failed(error.message.as_str().into()));
                ctx.send(callback.node, message(Reply::Failure(Rc::new(error))));
            }
        }
    }

    /// A request older than this is dropped, since its coordinator has given up on it.
    fn request_timeout(&self, verb: Verb) -> Option<Span> {
        match verb {
            Verb::ReadReq => Some(self.config.read_request_timeout),
            Verb::RangeReq => Some(self.config.range_request_timeout),
            Verb::CounterMutationReq => Some(self.config.counter_write_request_timeout),
            Verb::MutationReq | Verb::ReadRepairReq | Verb::HintReq | Verb::BatchStoreReq => {
                Some(self.config.write_request_timeout)
            }
            Verb::PaxosPrepareReq | Verb::PaxosProposeReq | Verb::PaxosCommitReq => {
                Some(self.config.write_request_timeout)
            }
            _ => None,
        }
    }

    fn handle(&mut self, callback: Callback, request: Request, ctx: &mut Context) -> Result<Served> {
        let parent = Parent::Remote(callback, request.verb().reply());
        let written = |reply| Served::Written(reply, BOOKKEEPING_COST);
        Ok(match request {
            Request::Mutate { mutation, forward } => {
                for &replica in forward.iter().flat_map(|replicas| replicas.iter()) {
                    let request = Request::Mutate { mutation: mutation.clone(), forward: None };
                    ctx.send(replica, Message::Request { callback, request });
                }
                Served::Written(Reply::Done, self.apply(mutation, ctx)?)
            }
            Request::ReadRepair(mutation) => Served::Written(Reply::Done, self.apply(mutation, ctx)?),
            Request::Read { command, digest } => self.read(command, digest, ctx)?,
            Request::Hints { target, hints } => Served::Written(Reply::Done, self.accept_hints(target, &hints, ctx)?),
            Request::SchemaPush(schema) => {
                self.merge_schema(&schema, ctx);
                written(Reply::Done)
            }
            Request::SchemaPull => Served::Now(Reply::Schema(self.schema.clone()), BOOKKEEPING_COST),
            Request::Truncate(table) => {
                self.store.truncate(table);
                ctx.record(NodeEvent::Truncated(table));
                self.system.truncated_at.insert(table, ctx.now.wall);
                self.tend_store(ctx);
                written(Reply::Done)
            }
            Request::BatchStore(id, mutations) => {
                self.system.batchlog.push(StoredBatch { id, written: ctx.now.wall, mutations });
                written(Reply::Done)
            }
            Request::BatchRemove(id) => {
                self.system.batchlog.retain(|batch| batch.id != id);
                Served::Silently
            }
            Request::Counter(mutation, consistency) => {
                self.operations.start(Box::new(LeadCounter { mutation, consistency }), parent, ctx.cause);
                Served::Silently
            }
            Request::Prepare(proposal) => written(Reply::Promise(Rc::new(self.system.prepare(&proposal)))),
            Request::Propose(proposal) => written(Reply::Accepted(self.system.propose(&proposal))),
            Request::Commit(proposal) => {
                let update =
                    proposal.update.clone().filter(|_| !self.system.is_truncated(proposal.table, proposal.ballot));
                let cost = update.map_or(Ok(BOOKKEEPING_COST), |update| self.apply(update, ctx))?;
                self.system.commit(&proposal);
                Served::Written(Reply::Done, cost)
            }
            Request::Stream(session, number) => {
                if let Some(op) = self.operations.serving(callback) {
                    self.operations.post(op, Input::Asked(number));
                } else {
                    let lost = || Error::refused(format!("Stream failed: /{}:7000 restarted", self.id.address()));
                    let serve = Serve::open(&session, number, callback, self).ok_or_else(lost)?;
                    self.operations.start(Box::new(serve), parent, ctx.cause);
                }
                Served::Silently
            }
            Request::Run(_) if self.operations.serving(callback).is_some() => Served::Now(Reply::Working, Span::ZERO),
            Request::Run(task) => {
                self.operations.start(task.operation(), parent, ctx.cause);
                Served::Silently
            }
        })
    }

    /// Writes to the commit log and the memtable, and gives the time that took.
    pub(super) fn apply(&mut self, mutation: Rc<Mutation>, ctx: &mut Context) -> Result<Span> {
        let cost = self.store.apply(&mutation)?;
        ctx.record(NodeEvent::Applied(mutation));
        self.tend_store(ctx);
        Ok(cost)
    }

    fn read(&mut self, command: Rc<ReadCommand>, digest_only: bool, ctx: &mut Context) -> Result<Served> {
        let read = Rc::new(self.store.read_quoting(&command, crate::cql::query_text)?);
        let reply = if digest_only { Reply::Digest(digest(&read.response)) } else { Reply::Data(read.clone()) };
        let cost = read.cost;
        self.store.count_read(command.table.id, &read);
        ctx.record(NodeEvent::Read { command, read, digest: digest_only });
        Ok(Served::Now(reply, cost))
    }
}
