//! A cluster as a script declares it, and its forming: tokens are allocated node by node, as if each had joined in
//! turn, and then gossip really runs for a minute before time zero, so that every failure detector has its own history.

use std::rc::Rc;

use super::wire::Wire;
use super::{Machine, NewNode, Sink, World};
use crate::gossip::{Identity, States};
use crate::model::{Error, Location, NodeId, Random, Result, Schema, Span, Ticket, Time, Token};
use crate::node::{Config, Drive, Join};
use crate::ring::{Member, MemberState, Partitioner, allocate};

pub const MAX_NODES: usize = 256;
const DEFAULT_NODES: u16 = 3;
const WARM_UP: Span = Span::seconds(60);
pub(super) const DEFAULT_DATACENTER: &str = "datacenter1";
pub(super) const DEFAULT_RACK: &str = "rack1";

/// The nodes of one `cluster` line.
#[derive(Clone, Debug, Default)]
pub struct Group {
    pub nodes: u16,
    pub datacenter: Option<Rc<str>>,
    /// Nodes go round the racks in turn.
    pub racks: u16,
    pub num_tokens: Option<u32>,
}

#[derive(Clone, Debug)]
struct Declared {
    id: NodeId,
    location: Location,
    tokens: Vec<Token>,
    num_tokens: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Blueprint {
    partitioner: Partitioner,
    /// Sorted by id.
    nodes: Vec<Declared>,
    defaults: Config,
    /// Settings for single nodes: key, value, nodes.
    overrides: Vec<(String, String, Vec<NodeId>)>,
}

pub(super) fn too_many_nodes() -> Error {
    Error::limit(format!("A cluster has at most {MAX_NODES} nodes, named n1 to n{}.", NodeId::MAX))
}

impl Blueprint {
    pub fn partitioner(&self) -> Partitioner {
        self.partitioner
    }

    pub fn set_partitioner(&mut self, partitioner: Partitioner) -> Result<()> {
        if partitioner != self.partitioner && self.nodes.iter().any(|node| !node.tokens.is_empty()) {
            return Err(Error::usage("Name the partitioner before any node is given tokens."));
        }
        self.partitioner = partitioner;
        Ok(())
    }

    pub fn add_group(&mut self, group: &Group) -> Result<()> {
        let first = self.nodes.last().map_or(1, |node| node.id.0 + 1);
        if self.nodes.len() + usize::from(group.nodes) > MAX_NODES || first + group.nodes > NodeId::MAX + 1 {
            return Err(too_many_nodes());
        }
        let datacenter = group.datacenter.clone().unwrap_or(DEFAULT_DATACENTER.into());
        self.nodes.extend((0..group.nodes).map(|index| {
            let rack = format!("rack{}", index % group.racks.max(1) + 1).into();
            let location = Location { datacenter: datacenter.clone(), rack };
            Declared { id: NodeId(first + index), location, tokens: Vec::new(), num_tokens: group.num_tokens }
        }));
        Ok(())
    }

    /// The node's tokens are sorted.
    pub fn add_node(&mut self, id: NodeId, node: NewNode) -> Result<()> {
        let NewNode { datacenter, rack, num_tokens, join: Join { tokens, .. }, .. } = node;
        let Err(position) = self.nodes.binary_search_by_key(&id, |node| node.id) else {
            return Err(Error::usage(format!("{id} is already declared.")));
        };
        if self.nodes.len() == MAX_NODES {
            return Err(too_many_nodes());
        } else if let Some(other) =
            self.nodes.iter().find(|node| node.tokens.iter().any(|token| tokens.binary_search(token).is_ok()))
        {
            return Err(Error::usage(format!("{} already has one of those tokens.", other.id)));
        }
        let location = Location {
            datacenter: datacenter.unwrap_or(DEFAULT_DATACENTER.into()),
            rack: rack.unwrap_or(DEFAULT_RACK.into()),
        };
        let num_tokens = (!tokens.is_empty()).then_some(tokens.len() as u32).or(num_tokens);
        self.nodes.insert(position, Declared { id, location, tokens, num_tokens });
        Ok(())
    }

    /// Sets a key on some nodes or, given none, on all.
    pub fn configure(&mut self, key: &str, value: &str, nodes: &[NodeId]) -> Result<()> {
        if nodes.is_empty() {
            self.overrides.retain(|(other, ..)| other != key);
            return self.defaults.set(key, value);
        }
        self.defaults.clone().set(key, value)?;
        self.overrides.push((key.into(), value.into(), nodes.to_vec()));
        Ok(())
    }

    /// The declared nodes that a node's, datacenter's or rack's name stands for.
    pub fn nodes_named(&self, name: &str) -> Result<Vec<NodeId>> {
        let declared = self.clone().with_default_nodes().nodes.into_iter();
        let nodes: Vec<_> = declared.filter(|node| node.location.includes(node.id, name)).map(|node| node.id).collect();
        if nodes.is_empty() { Err(Error::usage(format!("{name} is not declared."))) } else { Ok(nodes) }
    }

    fn with_default_nodes(mut self) -> Blueprint {
        if self.nodes.is_empty() {
            self.add_group(&Group { nodes: DEFAULT_NODES, ..Group::default() })
                .expect("three nodes are within the limit");
        }
        self
    }

    fn config_of(&self, node: &Declared) -> Result<Config> {
        let mut config = self.defaults.clone();
        config.num_tokens = node.num_tokens.unwrap_or(config.num_tokens);
        for (key, value, _) in self.overrides.iter().filter(|(.., nodes)| nodes.contains(&node.id)) {
            config.set(key, value)?;
        }
        Ok(config)
    }

    /// Those with given tokens first, so that the allocator works round them.
    fn members(&self, seed: u64) -> Result<Vec<Member>> {
        let (given, allocated): (Vec<_>, Vec<_>) = self.nodes.iter().partition(|node| !node.tokens.is_empty());
        let mut members: Vec<Member> = Vec::new();
        for node in given.into_iter().chain(allocated) {
            let (config, mut tokens) = (self.config_of(node)?, node.tokens.clone());
            if tokens.is_empty() {
                let (factor, mut random) = (
                    config.allocate_tokens_for_local_replication_factor,
                    Random::new(seed, "tokens", node.id.0.into()),
                );
                tokens = allocate(self.partitioner, &members, &node.location, config.num_tokens, factor, &mut random)?;
            }
            let member = Member {
                id: node.id,
                location: node.location.clone(),
                tokens: tokens.into(),
                state: MemberState::Normal,
            };
            members.insert(members.partition_point(|other| other.id < node.id), member);
        }
        Ok(members)
    }

    pub fn form(&self, seed: u64) -> Result<World> {
        let blueprint = self.clone().with_default_nodes();
        let members = blueprint.members(seed)?;
        let saved = |member: &Member| {
            let host_id = Random::new(seed, "host id", member.id.0.into()).uuid();
            let mut states =
                States::new(Identity { host_id, location: member.location.clone() }, Schema::default().version(), 0);
            states.tokens.value = member.tokens.clone();
            (member.id, Rc::new(states))
        };
        let peers: Rc<[_]> = members.iter().map(saved).collect();
        let wire = Wire::new(seed, Time(-WARM_UP.0), blueprint.partitioner, members);
        let mut world = World::new(seed, wire, Rc::new(blueprint.defaults.clone()));
        for (node, (_, states)) in blueprint.nodes.iter().zip(peers.iter()) {
            let mut drive = Drive::default();
            (drive.system.host_id, drive.system.tokens) = (states.host_id(), states.tokens.value.clone());
            drive.system.peers = peers.clone();
            world.install(Machine::new(
                node.id,
                node.location.clone(),
                Rc::new(blueprint.config_of(node)?),
                Join::default(),
                drive,
            ));
        }
        let mut sink = Sink::default();
        blueprint.nodes.iter().for_each(|node| world.start(node.id, Ticket::NONE, &mut sink));
        while !world.run(Time(0), &mut 1024, &mut sink) {
            sink.facts.clear();
        }
        Ok(world)
    }
}
