//! Logged batches: two other nodes keep a copy, and replay it unless the coordinator tells them that it is done.

use std::rc::Rc;

use super::tally::timeout;
use super::write::Write;
use crate::model::{Consistency, Mutation, NodeId, Shortfall, Ticket, WriteType};
use crate::node::ask::{Ask, count_good};
use crate::node::operation::{Callback, DONE, Flow, Input, Operation, Scope};
use crate::node::system::StoredBatch;
use crate::node::{Context, Node, Request};
use crate::ring::Replicas;

#[derive(Clone, Debug)]
pub(super) struct LoggedBatch {
    mutations: Rc<[Rc<Mutation>]>,
    consistency: Consistency,
    keepers: Replicas,
    logged: bool,
}

impl LoggedBatch {
    pub fn new(mutations: Rc<[Rc<Mutation>]>, consistency: Consistency) -> LoggedBatch {
        LoggedBatch { mutations, consistency, keepers: Replicas::new(), logged: false }
    }
}

/// Two live nodes of this datacenter, from other racks and from different ones where that is possible.
fn choose_keepers(node: &mut Node) -> Replicas {
    let ring = node.ring.clone();
    let mut racks = vec![&node.location.rack];
    let mut keepers = Replicas::new();
    for _ in 0..2 {
        let candidates = ring.members().iter().filter(|member| {
            let is_near = member.location.datacenter == node.location.datacenter;
            member.state.is_owner()
                && is_near
                && member.id != node.id
                && node.gossiper.is_alive(member.id)
                && !keepers.contains(&member.id)
        });
        let (used, unused): (Vec<_>, Vec<_>) = candidates.partition(|member| racks.contains(&&member.location.rack));
        if let Some(member) = node.random.pick(if unused.is_empty() { &used } else { &unused }) {
            racks.push(&member.location.rack);
            keepers.push(member.id);
        }
    }
    if keepers.is_empty() { [node.id].into_iter().collect() } else { keepers }
}

impl Operation for LoggedBatch {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        let id = Callback { node: op.node.id, op: op.id() };
        let Input::Child(_, result) = input else {
            for mutation in self.mutations.iter().filter(|_| self.consistency != Consistency::Any) {
                let (plan, tally) = op.node.plan_write(mutation.table, mutation.update.key.token, self.consistency)?;
                tally.assure_live(&plan, op)?;
            }
            self.keepers = choose_keepers(op.node);
            let request = Request::BatchStore(id, self.mutations.clone());
            return op.wait_for(Ask::all(&self.keepers, &request, op.node.config.write_request_timeout));
        };
        let output = result?;
        if std::mem::replace(&mut self.logged, true) {
            self.keepers.iter().for_each(|&keeper: &NodeId| op.send(keeper, Request::BatchRemove(id)));
            return DONE;
        }
        let (required, got) = (self.keepers.len() as u16, count_good(&output.into_replies()));
        if got < required {
            let consistency = if required == 1 { Consistency::One } else { Consistency::Two };
            return Err(timeout(Shortfall { consistency, required, got }, Some(WriteType::BatchLog)));
        }
        let write =
            |mutation: &Rc<Mutation>| Box::new(Write::new(mutation.clone(), self.consistency, WriteType::Batch)) as _;
        op.wait_for_all(self.mutations.iter().map(write).collect())
    }
}

impl Node {
    /// Replays the batches that have outlived two write timeouts.
    pub(in crate::node) fn replay_batches(&mut self, ctx: &Context) {
        let patience = self.config.write_request_timeout * 2;
        let is_overdue = |batch: &&StoredBatch| (ctx.now.wall.0 - batch.written.0).abs() > patience.0;
        for batch in self.system.batchlog.iter().filter(is_overdue).cloned().collect::<Vec<_>>() {
            self.begin(ReplayBatch(batch), Ticket::NONE);
        }
    }
}

#[derive(Clone, Debug)]
pub(in crate::node) struct ReplayBatch(pub StoredBatch);

impl Operation for ReplayBatch {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        if let Input::Child(..) = input {
            op.node.system.batchlog.retain(|batch| batch.id != self.0.id);
            return DONE;
        }
        let (node, written) = (&*op.node, self.0.written);
        let age = op.ctx.now.wall.second().0 - written.second().0;
        let current = self.0.mutations.iter().filter(|mutation| {
            let table = node.schema.table_by_id(mutation.table);
            table.is_some_and(|table| {
                age < i64::from(table.params.gc_grace_seconds) && !node.system.is_truncated(table.id, written)
            })
        });
        let write = |mutation: &Rc<Mutation>| {
            Box::new(Write::new(mutation.clone(), Consistency::Any, WriteType::Batch).always_hinting()) as _
        };
        op.wait_for_all(current.map(write).collect())
    }
}
