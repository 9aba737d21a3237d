//! A new machine: its name, its place and its configuration.

use std::rc::Rc;

use super::blueprint::{DEFAULT_DATACENTER, DEFAULT_RACK, too_many_nodes};
use super::{MAX_NODES, Machine, NewNode, World};
use crate::model::{Error, Location, NodeId, Result};
use crate::node::{Config, Drive};

impl World {
    /// The highest number that a node has had or has been promised.
    pub(super) fn highest_number(&self) -> u16 {
        self.promised.max(self.machines.len().saturating_sub(1) as u16)
    }

    /// Gives a new node its name as soon as it is asked for, though it may have to wait to join.
    pub(super) fn name_node(&mut self, new: &NewNode) -> Result<NodeId> {
        let highest = self.highest_number();
        let id = new.id.unwrap_or(NodeId(highest + 1));
        let replaces_itself = new.join.replace == Some(id) && self.node(id).is_none();
        if id.0 > NodeId::MAX || self.machines().count() + self.queued_joins().count() >= MAX_NODES {
            return Err(too_many_nodes());
        } else if (self.machine(id).is_some() && !replaces_itself) || self.queued_joins().any(|queued| queued == id) {
            return Err(Error::usage(format!("There is already a node {id}.")));
        }
        self.promised = highest.max(id.0);
        Ok(id)
    }

    /// By default a node goes into the first datacenter, into its emptiest rack, with as many tokens as those there.
    pub(super) fn build_machine(&self, id: NodeId, new: NewNode) -> Result<Machine> {
        let replaced = new.join.replace.and_then(|dead| self.machine(dead));
        if self.node(id).is_some() {
            return Err(Error::usage(format!("There is already a node {id}.")));
        } else if new.join.replace == Some(id) && self.nodes().next().is_none() {
            return Err(Error::refused(format!(
                "No node is running for {id} to stream from, so its disk was not emptied."
            )));
        }
        let model = replaced.or(self.machines().next());
        let datacenter = new
            .datacenter
            .or(model.map(|machine| machine.location.datacenter.clone()))
            .unwrap_or(DEFAULT_DATACENTER.into());
        let neighbours = self.machines().filter(|machine| machine.location.datacenter == datacenter);
        let rack_size = |machine: &&Machine| {
            neighbours.clone().filter(|other| other.location.rack == machine.location.rack).count()
        };
        let neighbour = replaced.or(neighbours.clone().min_by_key(rack_size));
        let rack = new.rack.or(neighbour.map(|machine| machine.location.rack.clone())).unwrap_or(DEFAULT_RACK.into());
        let config = Config {
            num_tokens: new
                .num_tokens
                .or(neighbour.or(model).map(|machine| machine.config.num_tokens))
                .unwrap_or(self.defaults.num_tokens),
            auto_bootstrap: new.auto_bootstrap.unwrap_or(self.defaults.auto_bootstrap),
            ..Config::clone(&self.defaults)
        };
        Ok(Machine::new(id, Location { datacenter, rack }, Rc::new(config), new.join, Drive::default()))
    }
}
