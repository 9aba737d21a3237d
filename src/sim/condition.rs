//! Things that can be true of the cluster, for `until` to wait for and `expect` to check.

use std::cmp::Ordering;
use std::rc::Rc;

use super::World;
use crate::gossip::Status;
use crate::model::{NodeId, ReadCommand, Table, TokenRange, sorted_set};
use crate::node::Node;

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// By one node's lights, or else by those of every other running node.
    Believed {
        subject: NodeId,
        belief: Belief,
        observer: Option<NodeId>,
    },
    /// Of one node, or else of all running nodes together.
    Measured {
        gauge: Gauge,
        node: Option<NodeId>,
        comparison: Comparison,
    },
    Quiet,
    /// Every running replica of each partition holds the same of it.
    ReplicasAgree,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Belief {
    Up,
    Down,
    Normal,
    Joining,
    Leaving,
    Moving,
    /// In nobody's ring.
    Gone,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Gauge {
    /// Members of the true ring, or of one node's.
    Nodes,
    Hints,
    SsTables,
    /// Partitions in memtables.
    Memtable,
    /// Different versions among the running nodes.
    Schemas,
    /// The percentage of a keyspace that is replicated.
    Owns(Rc<str>),
    Succeeded,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    /// Whether less, equal and greater pass.
    passes: [bool; 3],
    value: f64,
}

impl Comparison {
    pub fn new(operator: &str, value: f64) -> Option<Comparison> {
        let passes = match operator {
            "!=" => [true, false, true],
            "=" | "==" | "<" | "<=" | ">" | ">=" => ['<', '=', '>'].map(|sign| operator.contains(sign)),
            _ => return None,
        };
        value.is_finite().then_some(Comparison { passes, value })
    }

    pub fn holds(self, actual: f64) -> bool {
        actual.partial_cmp(&self.value).is_some_and(|order: Ordering| self.passes[(order as i8 + 1) as usize])
    }
}

impl Belief {
    pub const ALL: [(&str, Belief); 7] = [
        ("up", Belief::Up),
        ("down", Belief::Down),
        ("normal", Belief::Normal),
        ("joining", Belief::Joining),
        ("leaving", Belief::Leaving),
        ("moving", Belief::Moving),
        ("gone", Belief::Gone),
    ];

    /// What `observer` believes of `subject`: whether it is up, and its place in the ring.
    fn held(observer: &Node, subject: NodeId) -> [Belief; 2] {
        let place = match observer.gossiper().status(subject) {
            Some(Status::Boot | Status::BootReplace(_)) => Belief::Joining,
            Some(Status::Leaving | Status::Removing) => Belief::Leaving,
            Some(Status::Moving(_)) => Belief::Moving,
            Some(status) if status.owns_tokens() => Belief::Normal,
            _ => Belief::Gone,
        };
        [if observer.gossiper().is_alive(subject) { Belief::Up } else { Belief::Down }, place]
    }

    fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

impl Gauge {
    pub fn read(&self, world: &World, only: Option<&Node>) -> Result<f64, String> {
        let nodes = world.nodes().filter(|node| only.is_none_or(|only| only.id() == node.id()));
        let sum = |count: fn(&Node) -> usize| nodes.clone().map(count).sum::<usize>() as f64;
        Ok(match self {
            Gauge::Nodes => only.map_or(world.ring(), Node::ring).members().len() as f64,
            Gauge::Hints => sum(|node| {
                node.store().hint_targets().into_iter().map(|target| node.store().hint_count(target) as usize).sum()
            }),
            Gauge::SsTables => sum(|node| node.store().tables().iter().map(|table| table.sstables().len()).sum()),
            Gauge::Memtable => {
                sum(|node| node.store().tables().iter().map(|table| table.memtable().partition_count()).sum())
            }
            Gauge::Schemas => sorted_set(nodes.map(|node| node.schema().version()).collect()).len() as f64,
            Gauge::Owns(name) => {
                let keyspace = world.schema().keyspace(name).ok_or_else(|| format!("there is no keyspace {name}"))?;
                let shares = world.ring().ownership(Some(&keyspace.replication));
                let share: f64 = shares
                    .iter()
                    .filter(|(id, _)| only.is_none_or(|only| only.id() == *id))
                    .map(|(_, share)| share)
                    .sum();
                // As `nodetool status` rounds it.
                (share * 1000.0).round() / 10.0
            }
            Gauge::Succeeded => world.traffic_counts().succeeded as f64,
            Gauge::Failed => world.traffic_counts().failed as f64,
        })
    }
}

fn compare_replicas(table: &Rc<Table>, world: &World) -> Result<(), String> {
    let Some(keyspace) = world.schema().keyspace(&table.keyspace) else { return Ok(()) };
    for range in world.ring().ranges().flat_map(TokenRange::unwrapped) {
        let command = ReadCommand::range(table.clone(), range, world.now().wall.second());
        let replicas = world.ring().replicas(&keyspace.replication, range.end);
        let read = |node: &Node| {
            node.store().read(&command).map(|read| (node.id(), read.response)).map_err(|error| error.message.clone())
        };
        let answers = replicas.iter().filter_map(|&id| world.node(id)).map(read).collect::<Result<Vec<_>, _>>()?;
        if let Some([(a, _), (b, _)]) = answers.windows(2).find(|pair| pair[0].1 != pair[1].1) {
            return Err(format!("{a} and {b} differ on {}.{}", table.keyspace, table.name));
        }
    }
    Ok(())
}

impl Condition {
    /// Says how things stand if the condition does not hold.
    pub fn check(&self, world: &World) -> Result<(), String> {
        let running =
            |id: Option<NodeId>| id.map(|id| world.node(id).ok_or_else(|| format!("{id} is not running"))).transpose();
        match self {
            Condition::Quiet => world.unrest().map_or(Ok(()), Err),
            Condition::ReplicasAgree => world.schema().tables().try_for_each(|table| compare_replicas(table, world)),
            Condition::Measured { gauge, node, comparison } => {
                let actual = gauge.read(world, running(*node)?)?;
                if comparison.holds(actual) { Ok(()) } else { Err(format!("it is {actual}")) }
            }
            // A mistyped name must not pass for a node that is down.
            Condition::Believed { subject, .. } if subject.0 > world.highest_number() => {
                Err(format!("there is no node {subject}"))
            }
            Condition::Believed { belief: Belief::Down, observer: None, .. } if world.nodes().next().is_none() => {
                Ok(())
            }
            Condition::Believed { subject, belief, observer } => {
                let others = world.nodes().filter(|node| node.id() != *subject && node.status().owns_tokens());
                let mut observers: Vec<&Node> = running(*observer)?.map_or_else(|| others.collect(), |node| vec![node]);
                if observers.is_empty() {
                    observers.extend(running(Some(*subject))?);
                }
                observers.into_iter().try_for_each(|node| match Belief::held(node, *subject) {
                    held if held.contains(belief) => Ok(()),
                    [liveness, place] => Err(format!(
                        "{} believes that {subject} is {} and {}",
                        node.id(),
                        liveness.name(),
                        place.name()
                    )),
                })
            }
        }
    }
}
