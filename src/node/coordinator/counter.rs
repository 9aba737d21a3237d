//! A counter update: one replica leads, adds the delta to its own shard, and replicates that shard.

use std::rc::Rc;

use super::tally::timeout;
use super::write::Write;
use crate::model::{Consistency, Error, Mutation, ReadCommand, Shortfall, Slice, WriteType};
use crate::node::ask::Ask;
use crate::node::operation::{DONE, Flow, Input, Operation, Scope};
use crate::node::{Reply, Request};
use crate::ring::Replicas;

/// The coordinator's part: choose a leader and pass on its verdict.
#[derive(Clone, Debug)]
pub(super) struct UpdateCounter {
    pub mutation: Rc<Mutation>,
    pub consistency: Consistency,
}

impl Operation for UpdateCounter {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        let (plan, tally) =
            op.node.plan_write(self.mutation.table, self.mutation.update.key.token, self.consistency)?;
        if let Input::Child(_, result) = input {
            return match result?.into_replies().pop() {
                Some((_, Reply::Failure(error))) => Err(Error::clone(&error)),
                Some(_) => DONE,
                None => Err(timeout(Shortfall { got: 0, ..tally.shortfall() }, Some(WriteType::Counter))),
            };
        }
        tally.assure_live(&plan, op)?;
        let live = op.node.closest_live(&plan.natural);
        let local: Replicas = live.iter().copied().filter(|&replica| op.node.is_local(replica)).collect();
        let leader = op.node.random.pick(&local).or(live.first());
        let request = Request::Counter(self.mutation.clone(), self.consistency);
        op.wait_for(Ask::all(leader.copied().as_slice(), &request, op.node.config.counter_write_request_timeout))
    }
}

/// The leader's part. Reading and writing its shard in one step stands in for the lock.
#[derive(Clone, Debug)]
pub(in crate::node) struct LeadCounter {
    pub mutation: Rc<Mutation>,
    pub consistency: Consistency,
}

impl Operation for LeadCounter {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        if let Input::Child(_, result) = input {
            return result.map(Some);
        }
        let mut mutation = Mutation::clone(&self.mutation);
        let table = op.node.schema.table_by_id(mutation.table).ok_or_else(|| Error::invalid("unknown table"))?;
        let slices = mutation.update.rows.iter().map(|row| Slice::prefix(row.clustering.clone())).collect();
        let command = ReadCommand {
            slices,
            ..ReadCommand::key(table.clone(), mutation.update.key.clone(), op.ctx.now.wall.second())
        };
        let current = op.node.store.read(&command)?.response;
        mutation.update.add_counter_shards(current.partitions.first(), op.node.id);
        let mutation = Rc::new(mutation);
        op.node.apply(mutation.clone(), op.ctx)?;
        op.wait_for(Write::new(mutation, self.consistency, WriteType::Counter))
    }
}
