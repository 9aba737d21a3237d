//! Planning a statement against this node's schema and its picture of the cluster.

use super::Query;
use crate::cql::{self, ClusterInfo, Env, NodeInfo, Plan, Rows};
use crate::gossip::States;
use crate::model::{Error, NodeId, Random, Result, Timestamp};
use crate::node::Node;

impl Node {
    /// Plans a query, given its write timestamp and this node's wall clock.
    pub(super) fn plan(
        &self,
        query: &Query,
        [timestamp, wall]: [Timestamp; 2],
        random: &mut Random,
        warnings: &mut Vec<String>,
    ) -> Result<Plan> {
        let mut env = Env {
            schema: &self.schema,
            partitioner: self.ring.partitioner(),
            keyspace: query.keyspace.as_deref(),
            timestamp,
            wall,
            random,
            consistency: query.consistency,
            page_size: query.page_size,
            cluster: self,
            warnings,
        };
        cql::plan(&query.statement, &mut env)
    }

    /// Answers a SELECT from this node's own storage, with no message and no trace.
    pub fn peek(&self, query: &Query, wall: Timestamp) -> Result<Rows> {
        let query = Query { page_size: None, ..query.clone() };
        let mut select = match self.plan(&query, [wall, wall], &mut self.random.clone(), &mut Vec::new())? {
            Plan::Rows(rows) => return Ok(rows),
            Plan::Select(select) => select,
            _ => return Err(Error::usage("peek takes a SELECT.")),
        };
        loop {
            let commands = select.reads();
            if commands.is_empty() {
                return Ok(select.page()?.0);
            }
            select
                .feed(commands.iter().map(|command| Ok(self.store.read(command)?.response)).collect::<Result<_>>()?)?;
        }
    }

    fn info(&self, id: NodeId, states: &States) -> NodeInfo {
        NodeInfo {
            id,
            location: states.location().clone(),
            host_id: states.host_id(),
            tokens: states.tokens.value.clone(),
            schema_version: states.schema.value,
            generation: self.gossiper.digest(id).generation,
        }
    }
}

impl ClusterInfo for Node {
    fn cluster_name(&self) -> &str {
        &self.config.cluster_name
    }

    fn local(&self) -> NodeInfo {
        self.info(self.id, self.gossiper.local())
    }

    fn peers(&self) -> Vec<NodeInfo> {
        self.gossiper.peers().map(|(id, states)| self.info(id, states)).collect()
    }
}
