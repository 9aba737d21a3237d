//! Commands that declare, configure and grow the cluster, and that let time pass.

use super::words::{Setting, Words, unquoted};
use super::{Statement, Step, expect};
use crate::model::{Error, NodeId, Result, Span, Token, sorted_set};
use crate::node::Config;
use crate::ring::Partitioner;
use crate::sim::{Action, Blueprint, Group, MAX_NODES, NewNode, World};

/// `run` simulates every event; longer than this is for `skip`.
const MAX_RUN: Span = Span::seconds(14 * 86_400);

/// Whether the statement can be part of a cluster's declaration. `config` can also come later.
pub fn is_declaration(statement: &Statement) -> bool {
    matches!(statement.command, Some("cluster" | "node" | "config"))
}

/// Adds a declaration to the blueprint, or fails and leaves it as it was.
pub fn declare(statement: &Statement, blueprint: &mut Blueprint) -> Result<()> {
    let (command, mut draft) = (statement.command.unwrap_or_default(), blueprint.clone());
    let words = &mut Words::after_command(command, &statement.text);
    match command {
        "cluster" => declare_group(words, &mut draft)?,
        "node" => declare_node(words, &mut draft)?,
        _ => {
            let (key, value) = setting(words)?;
            let mut nodes = Vec::new();
            if words.keyword("on") {
                for name in words.rest().split([',', ' ']).filter(|name| !name.is_empty()) {
                    nodes = sorted_set([nodes, draft.nodes_named(name)?].concat());
                }
                if nodes.is_empty() {
                    return Err(words.misuse("Expected a node, a datacenter or a rack."));
                }
            }
            match key {
                "partitioner" if nodes.is_empty() => draft.set_partitioner(partitioner(value)?)?,
                _ => draft.configure(key, value, &nodes)?,
            }
        }
    }
    words.finish().map(|()| *blueprint = draft)
}

/// By its short name or its class.
fn partitioner(name: &str) -> Result<Partitioner> {
    match name.rsplit('.').next().unwrap_or(name).to_ascii_lowercase().trim_end_matches("partitioner") {
        "murmur3" => Ok(Partitioner::Murmur3),
        "random" => Ok(Partitioner::Random),
        "byteordered" | "orderpreserving" => Err(Error::not_simulated("Ordered partitioners are not simulated.")),
        _ => Err(Error::usage(format!("partitioner takes murmur3 or random, not '{name}'."))),
    }
}

fn declare_group(words: &mut Words, blueprint: &mut Blueprint) -> Result<()> {
    let mut group = Group { nodes: 3, ..Group::default() };
    while let Some(option) = words.option() {
        match &*option.key {
            "nodes" => group.nodes = option.number(1, MAX_NODES as u16)?,
            "dc" => group.datacenter = Some(option.name()?),
            "racks" => group.racks = option.number(1, MAX_NODES as u16)?,
            "num_tokens" => group.num_tokens = Some(option.number(1, Config::MAX_TOKENS)?),
            "partitioner" => blueprint.set_partitioner(partitioner(option.value)?)?,
            _ => return Err(option.unknown()),
        }
    }
    blueprint.add_group(&group)
}

fn declare_node(words: &mut Words, blueprint: &mut Blueprint) -> Result<()> {
    let id = words.require("a name from n1 to n999", NodeId::parse)?;
    let mut node = NewNode::default();
    while let Some(option) = words.option() {
        place(&mut node, &option, blueprint.partitioner())?;
    }
    blueprint.add_node(id, node)
}

/// The options that `node` and `add` share.
fn place(node: &mut NewNode, option: &Setting, partitioner: Partitioner) -> Result<()> {
    match &*option.key {
        "dc" => node.datacenter = Some(option.name()?),
        "num_tokens" => node.num_tokens = Some(option.number(1, Config::MAX_TOKENS)?),
        "rack" => node.rack = Some(option.name()?),
        "tokens" | "token" => {
            let parse = |list: &str| {
                list.split(',').map(|token| partitioner.parse_token(token)).collect::<Option<Vec<Token>>>()
            };
            node.join.tokens = sorted_set(option.read("tokens within the partitioner's range", parse)?);
            if node.join.tokens.len() > Config::MAX_TOKENS as usize {
                return Err(Error::limit(format!("A node has at most {} tokens.", Config::MAX_TOKENS)));
            }
        }
        _ => return Err(option.unknown()),
    }
    match (node.num_tokens, node.join.tokens.len() as u32) {
        (Some(count), given @ 1..) if count != given => {
            Err(Error::usage(format!("num_tokens is {count}, but tokens lists {given}.")))
        }
        _ => Ok(()),
    }
}

/// `KEY VALUE`, or `KEY: VALUE` as in the YAML file.
fn setting<'a>(words: &mut Words<'a>) -> Result<(&'a str, &'a str)> {
    let key = words.require("a setting's name", Some)?;
    match key.split_once('=') {
        Some((key, value)) => Ok((key, unquoted(value))),
        None => Ok((key.trim_end_matches(':'), words.require("a value", Some)?)),
    }
}

pub(super) fn config(words: &mut Words, world: &World) -> Result<Step> {
    let (key, value) = setting(words)?;
    let nodes = if words.keyword("on") { words.nodes(world)? } else { Vec::new() };
    Ok(Action::Config { key: key.into(), value: value.into(), nodes }.into())
}

pub(super) fn add(words: &mut Words, world: &World) -> Result<Step> {
    let mut node = NewNode { id: words.take(NodeId::parse), ..NewNode::default() };
    while let Some(option) = words.option() {
        match &*option.key {
            "auto_bootstrap" => node.auto_bootstrap = Some(option.boolean()?),
            "consistent" => node.join.inconsistent = !option.boolean()?,
            "replace" => node.join.replace = Some(option.read("a node", NodeId::parse)?),
            _ => place(&mut node, &option, world.ring().partitioner())?,
        }
    }
    Ok(Action::Add(node).into())
}

pub(super) fn pass_time(command: &str, words: &mut Words) -> Result<Step> {
    Ok(Step::from(match command {
        "run" => match words.span()? {
            span if span > MAX_RUN => {
                return Err(Error::limit(format!("`run` takes at most {MAX_RUN}. Use `skip` for longer.")));
            }
            span => Action::Run(span),
        },
        "skip" => Action::Skip(words.span()?),
        "settle" => Action::Settle,
        _ => Action::Until(expect::condition(words)?),
    }))
}
