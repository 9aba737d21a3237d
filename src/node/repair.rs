//! Anti-entropy repair: every replica builds Merkle trees, every pair is compared, and differing ranges are streamed
//! both ways. Every repair is a full one.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::operation::{Activity, DONE, Flow, Input, Operation, Output, Scope};
use super::stream::StreamPlan;
use super::task::{Task, delegate};
use super::{Log, MerkleTree, Node, NodeEvent};
use crate::model::{Error, Keyspace, NodeId, Result, Span, TableId, Time, Token, TokenRange, sort};
use crate::ring::Replicas;
use crate::storage::{Export, partition_digest};

const PARTITIONS_PER_STEP: i64 = 512;
const PARTITION_COST: Span = Span(20);
const STEP_OVERHEAD: Span = Span::millis(2);

#[derive(Clone, Debug, PartialEq)]
pub struct RepairOptions {
    pub tables: Vec<TableId>,
    /// `-pr`: only the ranges of which this node is the first replica.
    pub primary_range: bool,
    /// `-local` or `-dc`: only the replicas there take part. Empty for all.
    pub datacenters: Vec<Rc<str>>,
}

impl RepairOptions {
    /// Those that take part in repairing a range, in ring order.
    fn replicas(&self, keyspace: &Keyspace, range: TokenRange, node: &Node) -> Replicas {
        let is_named = |id: NodeId| {
            node.ring.member(id).is_some_and(|member| self.datacenters.contains(&member.location.datacenter))
        };
        let replicas = node.ring.replicas(&keyspace.replication, range.end);
        replicas.iter().copied().filter(|&id| self.datacenters.is_empty() || is_named(id)).collect()
    }
}

/// `nodetool repair`: one keyspace after another.
#[derive(Clone, Debug)]
pub(super) struct Repair {
    options: RepairOptions,
    /// Those still to do, last first.
    keyspaces: Vec<Rc<Keyspace>>,
    started: Time,
    log: Log,
}

impl Repair {
    pub fn new(options: RepairOptions, node: &Node) -> Repair {
        let chosen = |keyspace: &&Rc<Keyspace>| {
            node.schema.tables().any(|table| table.keyspace == keyspace.name && options.tables.contains(&table.id))
        };
        let keyspaces = node.schema.keyspaces().rev().filter(chosen).cloned().collect();
        Repair { options, keyspaces, started: Time::default(), log: Log::new() }
    }

    /// One job for each table and each set of replicas.
    fn jobs(&self, keyspace: &Keyspace, ranges: &[TokenRange], node: &Node) -> Result<Vec<Box<dyn Operation>>> {
        let mut groups: BTreeMap<Replicas, Vec<TokenRange>> = BTreeMap::new();
        for &range in ranges {
            let mut replicas = self.options.replicas(keyspace, range, node);
            if let Some(down) = replicas.iter().find(|&&replica| !node.gossiper.is_alive(replica)) {
                return Err(Error::refused(format!(
                    "Repair job has failed with the error message: Endpoint not alive: /{}:7000",
                    down.address()
                )));
            }
            sort(&mut replicas);
            groups.entry(replicas).or_default().push(range);
        }
        let mut jobs: Vec<Box<dyn Operation>> = Vec::new();
        for table in node
            .schema
            .tables()
            .filter(|table| table.keyspace == keyspace.name && self.options.tables.contains(&table.id))
        {
            for (replicas, ranges) in &groups {
                jobs.push(Box::new(Job {
                    table: table.id,
                    replicas: replicas.clone(),
                    ranges: ranges[..].into(),
                    compared: false,
                }));
            }
        }
        Ok(jobs)
    }
}

impl Operation for Repair {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        let (node, wall) = (&mut *op.node, op.ctx.now.wall);
        if let Input::Child(_, result) = input {
            result?;
            let seconds = (op.ctx.now.protocol - self.started).0 / 1_000_000;
            self.log.push((wall, "Repair completed successfully".into()));
            self.log.push((wall, format!("Repair command #{} finished in {seconds} seconds", node.repairs_started)));
        }
        while let Some(keyspace) = self.keyspaces.pop() {
            let (name, replication, primary) = (&keyspace.name, &keyspace.replication, self.options.primary_range);
            if replication.factor() < 2 {
                self.log.push((wall, format!("Replication factor is 1. No repair is needed for keyspace '{name}'")));
                continue;
            }
            let mut ranges = node.ring.ranges_of(replication, node.id);
            ranges.retain(|&range| !primary || self.options.replicas(&keyspace, range, node).first() == Some(&node.id));
            let jobs = self.jobs(&keyspace, &ranges, node)?;
            node.repairs_started += 1;
            self.started = op.ctx.now.protocol;
            self.log.push((wall, format!(
                "Starting repair command #{}, repairing keyspace {name} with repair options (parallelism: parallel, \
                 primary range: {primary}, incremental: false, # of ranges: {})",
                node.repairs_started,
                ranges.len()
            )));
            return op.wait_for_all(jobs);
        }
        Ok(Some(Output::Log(std::mem::take(&mut self.log))))
    }

    fn activity(&self) -> Option<Activity> {
        Some(Activity::Repairing)
    }
}

/// The repair of one table's ranges that share their replicas.
#[derive(Clone, Debug)]
struct Job {
    table: TableId,
    replicas: Replicas,
    ranges: Rc<[TokenRange]>,
    compared: bool,
}

impl Job {
    fn compare(&self, trees: &[(NodeId, Rc<[MerkleTree]>)], op: &mut Scope) -> StreamPlan {
        let (mut plan, partitioner) = (StreamPlan::default(), op.node.ring.partitioner());
        for (index, (a, ours)) in trees.iter().enumerate() {
            for (b, theirs) in &trees[index + 1..] {
                let differing: Rc<[TokenRange]> =
                    ours.iter().zip(theirs.iter()).flat_map(|(x, y)| x.differences(y, partitioner)).collect();
                for &range in differing.iter() {
                    plan.add(*a, *b, self.table, range);
                    plan.add(*b, *a, self.table, range);
                }
                let trees = Rc::new([ours.clone(), theirs.clone()]);
                op.ctx.record(NodeEvent::TreesCompared { table: self.table, pair: [*a, *b], trees, differing });
            }
        }
        plan
    }
}

impl Operation for Job {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        let Input::Child(_, result) = input else {
            let validations =
                self.replicas.iter().map(|&replica| delegate(replica, Task::Validate(self.table, self.ranges.clone())));
            return op.wait_for_all(validations.collect());
        };
        let outputs = result?.into_many();
        if std::mem::replace(&mut self.compared, true) {
            return DONE;
        }
        let trees = self.replicas.iter().zip(outputs);
        let trees: Vec<_> = trees
            .filter_map(
                |(&replica, output)| if let Output::Trees(trees) = output { Some((replica, trees)) } else { None },
            )
            .collect();
        self.compare(&trees, op).run(op)
    }
}

/// A replica hashes its partitions, a bounded number at a time, and answers with one tree for each range.
#[derive(Clone, Debug)]
pub(super) struct Validation {
    table: TableId,
    ranges: Rc<[TokenRange]>,
    export: Option<Export>,
    /// In token order.
    hashes: Vec<(Token, u128)>,
}

impl Validation {
    pub fn new(table: TableId, ranges: Rc<[TokenRange]>) -> Validation {
        Validation { table, ranges, export: None, hashes: Vec::new() }
    }
}

impl Operation for Validation {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        if op.node.schema.table_by_id(self.table).is_none() {
            let address = op.node.id.address();
            return Err(Error::refused(format!("Validation failed in /{address}:7000, which does not have the table")));
        }
        let export = self.export.get_or_insert_with(|| op.node.store.export(self.table, &self.ranges));
        let mut hashed = 0;
        while hashed < PARTITIONS_PER_STEP
            && let Some(partition) = export.next_partition()?
        {
            self.hashes.push((partition.key.token, u128::from_le_bytes(partition_digest(&partition))));
            hashed += 1;
        }
        if hashed > 0 || matches!(input, Input::Start) {
            return op.set_alarm(STEP_OVERHEAD + PARTITION_COST * hashed);
        }
        let tree = |&range: &TokenRange| {
            let rank = |bound: Token| self.hashes.partition_point(|&(token, _)| token <= bound);
            let parts = range.unwrapped().flat_map(|part| &self.hashes[rank(part.start)..rank(part.end)]);
            let inside: Vec<_> = parts.copied().collect();
            MerkleTree::build(range, &inside, op.node.ring.partitioner())
        };
        Ok(Some(Output::Trees(self.ranges.iter().map(tree).collect())))
    }

    fn activity(&self) -> Option<Activity> {
        Some(Activity::Validating)
    }
}
