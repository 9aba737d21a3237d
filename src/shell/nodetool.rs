//! `nodetool`.

use std::rc::Rc;

use super::Step;
use super::words::{Words, named_nodes};
use crate::model::{Error, NodeId, Result, TableId};
use crate::node::{Admin, Node, RepairOptions};
use crate::sim::{Action, Settings, World};

/// `-h` takes several nodes, a datacenter or `all` too, and then runs the command on each running one in turn.
pub(super) fn run(words: &mut Words, settings: &Settings, world: &World) -> Result<Step> {
    let mut hosts = if words.keyword("-h") || words.keyword("--host") {
        words.require("a host", |word| named_nodes(word, world))?
    } else {
        vec![settings.via.or(world.nodes().next().map(Node::id)).unwrap_or(NodeId(1))]
    };
    if hosts.len() > 1 {
        hosts.retain(|&host| world.node(host).is_some());
    }
    let command = words.require("a command", Some)?;
    let (flags, arguments): (Vec<&str>, Vec<&str>) =
        std::iter::from_fn(|| words.next()).partition(|word| word.starts_with('-') && word.parse::<i128>().is_err());
    let actions = hosts
        .into_iter()
        .map(|host| Ok(Action::Admin(host, admin(command, &flags, &arguments, world.require_jmx(host)?)?)));
    Ok(Step::Act(actions.collect::<Result<_>>()?, None))
}

/// `[KEYSPACE [TABLE]...]`
fn tables(arguments: &[&str], node: &Node) -> Result<Vec<TableId>> {
    let schema = node.schema();
    match arguments {
        [] => Ok(schema.tables().map(|table| table.id).collect()),
        [keyspace, ..] if schema.keyspace(keyspace).is_none() => {
            Err(Error::refused(format!("Keyspace [{keyspace}] does not exist.")))
        }
        [keyspace] => Ok(schema.tables().filter(|table| *table.keyspace == **keyspace).map(|table| table.id).collect()),
        [keyspace, names @ ..] => {
            let unknown = |name| Error::refused(format!("Unknown keyspace/cf pair ({keyspace}.{name})"));
            names
                .iter()
                .map(|name| schema.table(keyspace, name).map(|table| table.id).ok_or_else(|| unknown(name)))
                .collect()
        }
    }
}

fn admin(command: &str, flags: &[&str], arguments: &[&str], node: &Node) -> Result<Admin> {
    let flag = |names: [&str; 2]| flags.iter().any(|flag| names.contains(flag));
    let first = || arguments.first().copied().ok_or_else(|| Error::usage("Required parameters are missing"));
    let endpoint = || {
        let name = first()?;
        let by_host_id =
            || node.gossiper().endpoints().find(|(_, states)| states.host_id().to_string() == name).map(|(id, _)| id);
        NodeId::parse(name).or_else(by_host_id).ok_or_else(|| Error::refused("Host ID not found."))
    };
    Ok(match command {
        "flush" => Admin::Flush(tables(arguments, node)?),
        "compact" => Admin::Compact(tables(arguments, node)?, None),
        "cleanup" => Admin::Cleanup(tables(arguments, node)?),
        "repair" => Admin::Repair(RepairOptions {
            tables: tables(arguments, node)?,
            primary_range: flag(["-pr", "--partitioner-range"]),
        }),
        "enableautocompaction" | "disableautocompaction" => {
            Admin::SetAutoCompaction(tables(arguments, node)?, command.starts_with("enable"))
        }
        "enablehandoff" | "disablehandoff" => Admin::SetHandoff(command == "enablehandoff"),
        "pausehandoff" | "resumehandoff" => Admin::PauseHandoff(command == "pausehandoff"),
        "truncatehints" => Admin::TruncateHints,
        "enablegossip" | "disablegossip" => Admin::SetGossip(command == "enablegossip"),
        "enablebinary" | "disablebinary" => Admin::SetBinary(command == "enablebinary"),
        "drain" => Admin::Drain,
        "stopdaemon" => Admin::Stop,
        "decommission" => Admin::Decommission { force: flag(["-f", "--force"]) },
        "removenode" => Admin::RemoveNode(endpoint()?),
        "assassinate" => Admin::Assassinate(endpoint()?),
        "move" => Admin::Move(
            node.ring().partitioner().parse_token(first()?).ok_or_else(|| Error::refused("That is not a token."))?,
        ),
        "rebuild" => Admin::Rebuild { datacenter: arguments.first().copied().map(Rc::from), keyspace: None },
        _ => return Err(Error::usage(format!("Found unexpected parameters: [{command}]"))),
    })
}
