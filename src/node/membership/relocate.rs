//! A node that stays in the ring fetches data: for a new token (`move`), or for the ones that it has (`rebuild`).

use std::rc::Rc;

use crate::gossip::{RING_DELAY, Status};
use crate::model::{Error, NodeId, Result, Token};
use crate::node::Node;
use crate::node::operation::{Activity, DONE, Flow, Input, Operation, Scope, Stage};
use crate::node::stream::StreamPlan;
use crate::ring::{Movement, Replicas};

#[derive(Clone, Debug)]
pub(in crate::node) struct Move {
    token: Token,
    stage: Stage,
}

impl Move {
    pub fn new(token: Token, node: &Node) -> Result<Move> {
        if node.system.tokens.len() > 1 {
            return Err(Error::refused("This node has more than one token and cannot be moved thusly."));
        } else if node.ring.tokens().any(|(other, _)| other == token) {
            return Err(Error::refused(format!("target token {token} is already owned by another node.")));
        } else if node.status() != Status::Normal && !matches!(node.status(), Status::Moving(_))
            || node.is_changing_ring()
        {
            return Err(Error::refused("Only a node in the NORMAL state can move."));
        }
        node.assure_not_gaining()?;
        Ok(Move { token, stage: Stage::Announcing })
    }
}

impl Operation for Move {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        op.node.assure_gossiping()?;
        match input {
            Input::Start => {
                op.node.announce(op.node.id, Status::Moving(self.token), None, op.ctx);
                op.set_alarm(RING_DELAY)
            }
            Input::Child(_, result) => {
                result?;
                op.node.become_normal(Rc::new([self.token]), op.ctx);
                DONE
            }
            _ => {
                self.stage = Stage::Streaming;
                op.node.plan_movements(|movement, target| op.node.strict_source(movement, target))?.run(op)
            }
        }
    }

    fn activity(&self) -> Option<Activity> {
        Some(Activity::Moving(self.stage))
    }
}

#[derive(Clone, Debug)]
pub(in crate::node) struct Rebuild {
    pub datacenter: Option<Rc<str>>,
    pub keyspace: Option<Rc<str>>,
}

impl Operation for Rebuild {
    fn step(&mut self, input: Input, op: &mut Scope) -> Flow {
        if let Input::Child(_, result) = input {
            return result.and(DONE);
        }
        let node = &*op.node;
        if let Some(name) = &self.datacenter
            && !node.ring.members().iter().any(|member| member.location.datacenter == *name)
        {
            return Err(Error::refused(format!("Provided datacenter '{name}' is not a valid datacenter")));
        }
        let eligible =
            |holder: &NodeId| self.datacenter.as_ref().is_none_or(|name| node.datacenter_of(*holder) == Some(name));
        let plan = node.plan_own_ranges(self.keyspace.as_deref(), |movement| {
            node.any_source(&movement.before.iter().copied().filter(eligible).collect::<Replicas>(), movement)
        });
        plan?.run(op)
    }

    fn activity(&self) -> Option<Activity> {
        Some(Activity::Rebuilding)
    }
}

impl Node {
    /// Plans a stream of every range that this node replicates, as if it were gaining them from the other replicas.
    pub(super) fn plan_own_ranges(
        &self,
        only: Option<&str>,
        source: impl Fn(&Movement) -> Result<Option<NodeId>>,
    ) -> Result<StreamPlan> {
        let mut plan = StreamPlan::default();
        for keyspace in self.schema.keyspaces().filter(|keyspace| only.is_none_or(|name| *keyspace.name == *name)) {
            for range in self.ring.ranges_of(&keyspace.replication, self.id) {
                let after = self.ring.replicas(&keyspace.replication, range.end);
                let before = after.iter().copied().filter(|&holder| holder != self.id).collect();
                if let Some(source) = source(&Movement { range, before, after })? {
                    plan.add_keyspace(self, source, self.id, &keyspace.name, range);
                }
            }
        }
        Ok(plan)
    }
}
