//! A client's query from start to answer: plan it against this node's schema, then run the plan.

use std::rc::Rc;

use super::auth::{Authenticate, ManageRole, refusal};
use super::batch::LoggedBatch;
use super::counter::UpdateCounter;
use super::paxos::{Paxos, one_partition_only};
use super::query::{Answer, Query, Response, SCHEMA_AGREEMENT_WAIT};
use super::scan::fetch;
use super::write::Write;
use crate::cql::{self, Plan, Select};
use crate::model::{
    Consistency, Error, ErrorKind, Mutation, NodeId, ReadCommand, ReadResponse, ReadTarget, Result, Schema, Table,
    WriteType,
};
use crate::node::Request;
use crate::node::ask::{Ask, count_good};
use crate::node::operation::{Flow, Input, Operation, Output, Scope};

#[derive(Clone, Debug)]
enum Phase {
    Selecting(Box<Select>),
    /// Reading the lists that a write is about to change.
    Preparing(cql::Write),
    /// With the number of peers that must acknowledge.
    PushingSchema(u16),
    Truncating(u16),
    Concluding,
}

#[derive(Clone, Debug)]
pub(in crate::node) struct Execute {
    query: Query,
    phase: Phase,
    warnings: Vec<String>,
    /// The node's own query, which needs no login.
    trusted: bool,
}

impl Execute {
    pub fn new(query: Query) -> Execute {
        Execute { query, phase: Phase::Concluding, warnings: Vec::new(), trusted: false }
    }

    pub(super) fn trusted(query: Query) -> Execute {
        Execute { trusted: true, ..Execute::new(query) }
    }

    fn start(&mut self, op: &mut Scope) -> Flow {
        let guarded = op.node.config.password_authenticator && !self.trusted;
        match &self.query.credentials {
            None if guarded => return Err(refusal("Remote end requires authentication")),
            Some(credentials) if guarded && self.query.handshake => {
                return op.wait_for(Authenticate(credentials.clone()));
            }
            _ => {}
        }
        if let Some(select) = self.query.paging_state.take() {
            return self.select(select, op);
        }
        let wall = op.ctx.now.wall;
        let timestamp = self.query.timestamp.unwrap_or_else(|| op.node.next_timestamp(wall));
        let mut random = op.node.random.clone();
        let plan = op.node.plan(&self.query, [timestamp, wall], &mut random, &mut self.warnings)?;
        op.node.random = random;
        match plan {
            Plan::Nothing => self.respond(Response::Void),
            Plan::Use(keyspace) => self.respond(Response::Keyspace(keyspace)),
            Plan::Rows(rows) => self.respond(Response::Rows(rows, None)),
            Plan::Schema(schema) => self.push_schema(&schema, op),
            Plan::Role(role) => {
                op.wait_for(ManageRole::new(role, self.query.credentials.as_deref().filter(|_| guarded))?)
            }
            Plan::Truncate(table) => self.truncate(&table, op),
            Plan::Select(select) => self.select(select, op),
            Plan::Write(write) => self.prepare_write(write, op),
            Plan::Conditional(_) if self.query.consistency.is_serial() => Err(Error::invalid(format!(
                "{} is not supported as conditional update commit consistency. Use ANY if you mean \"make sure it is \
                 accepted but I don't care how many replicas commit it for non-SERIAL reads\"",
                self.query.consistency
            ))),
            Plan::Conditional(conditional) => {
                op.wait_for(Paxos::write(conditional.into(), self.query.serial_consistency, self.query.consistency)?)
            }
        }
    }

    fn respond(&mut self, response: Response) -> Flow {
        Ok(Some(Output::Answer(Answer { response, warnings: std::mem::take(&mut self.warnings) })))
    }

    fn read(&self, commands: Vec<ReadCommand>, op: &mut Scope) -> Flow {
        let consistency = self.query.consistency;
        if consistency == Consistency::Any {
            return Err(Error::invalid("ANY ConsistencyLevel is only supported for writes"));
        } else if consistency.is_serial() && commands.len() > 1 {
            return Err(one_partition_only());
        }
        let reads = commands.into_iter().map(|command| match command.target {
            ReadTarget::Key(_) if consistency.is_serial() => Ok(Box::new(Paxos::read(command, consistency)?) as _),
            _ => fetch(op.node, command, consistency),
        });
        let reads = reads.collect::<Result<_>>()?;
        op.wait_for_all(reads)
    }

    fn responses(&mut self, output: Output) -> Vec<Rc<ReadResponse>> {
        let reads = output.into_many().filter_map(|output| {
            let Output::Read(response, warning) = output else { return None };
            self.warnings.extend(warning);
            Some(response)
        });
        reads.collect()
    }

    fn select(&mut self, mut select: Box<Select>, op: &mut Scope) -> Flow {
        let commands = select.reads();
        if commands.is_empty() {
            let (rows, more) = select.page()?;
            return self.respond(Response::Rows(rows, more.then_some(select)));
        }
        self.phase = Phase::Selecting(select);
        self.read(commands, op)
    }

    fn prepare_write(&mut self, write: cql::Write, op: &mut Scope) -> Flow {
        let commands = write.reads();
        match (self.query.consistency.is_serial(), write.kind) {
            (true, WriteType::Counter) => Err(Error::invalid("Counter operations are inherently non-serializable")),
            (true, _) => Err(Error::invalid("You must use conditional updates for serializable writes")),
            _ if commands.is_empty() => self.write(write, &[], op),
            _ => {
                self.phase = Phase::Preparing(write);
                self.read(commands, op)
            }
        }
    }

    fn write(&mut self, write: cql::Write, current: &[ReadResponse], op: &mut Scope) -> Flow {
        let (kind, consistency) = (write.kind, self.query.consistency);
        let mutations = write.mutations(current)?;
        mutations.iter().try_for_each(|mutation| op.node.store.check_size(mutation))?;
        let mutations = mutations.into_iter().map(Rc::new);
        if kind == WriteType::Batch {
            return op.wait_for(LoggedBatch::new(mutations.collect(), consistency));
        }
        let operation = |mutation: Rc<Mutation>| -> Result<Box<dyn Operation>> {
            match op.node.schema.table_by_id(mutation.table) {
                Some(table) if kind == WriteType::Counter && consistency == Consistency::Any => Err(Error::invalid(
                    format!("Consistency level ANY is not yet supported for counter table {}", table.name),
                )),
                _ if kind == WriteType::Counter => Ok(Box::new(UpdateCounter { mutation, consistency })),
                _ => Ok(Box::new(Write::new(mutation, consistency, kind))),
            }
        };
        let writes = mutations.map(operation).collect::<Result<_>>()?;
        op.wait_for_all(writes)
    }

    fn push_schema(&mut self, schema: &Rc<Schema>, op: &mut Scope) -> Flow {
        op.node.merge_schema(schema, op.ctx);
        let peers = op.node.gossiper.live();
        self.phase = Phase::PushingSchema(peers.len() as u16);
        op.wait_for(Ask::all(peers, &Request::SchemaPush(op.node.schema.clone()), SCHEMA_AGREEMENT_WAIT))
    }

    /// Every node of the ring must be up, replica or not.
    fn truncate(&mut self, table: &Table, op: &mut Scope) -> Flow {
        let nodes: Vec<NodeId> = op.node.ring.members().iter().map(|member| member.id).collect();
        if op.node.closest_live(&nodes).len() < nodes.len() {
            return Err(Error::new(ErrorKind::Truncate, "Error during truncate: Cannot achieve consistency level ALL"));
        }
        self.phase = Phase::Truncating(nodes.len() as u16);
        op.wait_for(Ask::all(&nodes, &Request::Truncate(table.id), op.node.config.truncate_request_timeout))
    }

    fn advance(&mut self, output: Output, op: &mut Scope) -> Flow {
        match (std::mem::replace(&mut self.phase, Phase::Concluding), output) {
            (Phase::Selecting(mut select), output) => {
                select.feed(self.responses(output))?;
                self.select(select, op)
            }
            (Phase::Preparing(write), output) => {
                let current: Vec<_> = self.responses(output).into_iter().map(Rc::unwrap_or_clone).collect();
                self.write(write, &current, op)
            }
            (Phase::PushingSchema(peers), Output::Replies(replies)) if count_good(&replies) < peers => {
                self.warnings.push("schema version mismatch detected; check the schema versions of your nodes in system.local and system.peers.".into());
                self.respond(Response::Void)
            }
            (Phase::Truncating(nodes), Output::Replies(replies)) if count_good(&replies) < nodes => {
                let message = format!(
                    "Error during truncate: Truncate timed out - received only {} responses",
                    count_good(&replies)
                );
                Err(Error::new(ErrorKind::Truncate, message))
            }
            (_, Output::Answer(answer)) => self.respond(answer.response),
            (_, Output::Rows(rows)) => self.respond(Response::Rows(rows, None)),
            _ => self.respond(Response::Void),
        }
    }
}

impl Operation for Execute {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        match input {
            Input::Child(_, result) => self.advance(result?, op),
            _ => self.start(op),
        }
    }
}
