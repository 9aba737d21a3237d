//! The commands that change a node and print nothing of their own.

use std::rc::Rc;

use super::{Call, Effect};
use crate::gossip::Status;
use crate::model::{Error, Result};
use crate::node::{Admin, RepairOptions};
use crate::shell::sstabledump::named_files;

pub(super) fn switch(call: &Call) -> Result<Effect> {
    let on = call.command.starts_with("enable");
    Ok(match call.command {
        "enablehandoff" | "disablehandoff" => Admin::SetHandoff(on).into(),
        "enablegossip" | "disablegossip" => Admin::SetGossip(on).into(),
        "enablebinary" | "disablebinary" => Admin::SetBinary(on).into(),
        "pausehandoff" | "resumehandoff" => Admin::PauseHandoff(call.command == "pausehandoff").into(),
        "truncatehints" => Admin::TruncateHints(call.argument(0).map(|name| call.endpoint(name)).transpose()?).into(),
        "drain" => Admin::Drain.into(),
        _ => Effect { admin: Some(Admin::Stop), text: "Cassandra has shutdown.\n".into() },
    })
}

pub(super) fn maintain(call: &Call) -> Result<Effect> {
    let tables = call.table_ids()?;
    Ok(Effect::from(match call.command {
        "flush" => Admin::Flush(tables),
        "cleanup" => Admin::Cleanup(tables),
        "scrub" => Admin::Scrub(tables),
        "repair" => Admin::Repair(RepairOptions {
            tables,
            primary_range: call.arguments.has("-pr"),
            datacenters: repaired_datacenters(call)?,
        }),
        command => Admin::SetAutoCompaction(tables, command.starts_with("enable")),
    }))
}

fn repaired_datacenters(call: &Call) -> Result<Vec<Rc<str>>> {
    let local = &call.node.location().datacenter;
    let named: Vec<Rc<str>> =
        call.arguments.values("-dc").iter().flat_map(|list| list.split(',')).map(Rc::from).collect();
    if call.arguments.has("-local") {
        Ok(vec![local.clone()])
    } else if !named.is_empty() && !named.contains(local) {
        Err(Error::refused("the local data center must be part of the repair"))
    } else if named.len() > 1 && call.arguments.has("-pr") {
        Err(Error::refused("You need to run primary range repair on all nodes in the cluster."))
    } else {
        Ok(named)
    }
}

pub(super) fn compact(call: &Call) -> Result<Effect> {
    if !call.arguments.has("--user-defined") {
        return Ok(Admin::Compact(call.table_ids()?, None).into());
    }
    let (table, generations) = named_files(&call.arguments.plain, None, call.node.schema())?;
    let store = call.node.store().table(table.id);
    match generations.iter().find(|generation| store.and_then(|store| store.sstable(**generation)).is_none()) {
        Some(generation) => {
            Err(Error::refused(format!("{} is not an active sstable", super::data_file(&table, *generation))))
        }
        None if generations.is_empty() => {
            Err(Error::usage("--user-defined takes the files to compact, such as nb-2-big-Data.db"))
        }
        None => Ok(Admin::Compact(vec![table.id], Some(generations)).into()),
    }
}

pub(super) fn membership(call: &Call) -> Result<Effect> {
    let first = call.argument(0).unwrap_or_default();
    Ok(Effect::from(match call.command {
        "decommission" => Admin::Decommission { force: call.arguments.has("-f") },
        "removenode" if first == "status" => return Ok(removal_status(call).into()),
        "removenode" if first == "force" => {
            return Err(Error::not_simulated("removenode force is not simulated. Use assassinate."));
        }
        "removenode" => Admin::RemoveNode(call.endpoint(first)?),
        "assassinate" => Admin::Assassinate(call.endpoint(first)?),
        "move" => {
            let token = call.node.ring().partitioner().parse_token(first.trim_start_matches('\\'));
            Admin::Move(token.ok_or_else(|| Error::refused(format!("For input string: \"{first}\"")))?)
        }
        _ => Admin::Rebuild {
            datacenter: call.argument(0).map(Rc::from),
            keyspace: call.arguments.value("-ks").map(Rc::from),
        },
    }))
}

fn removal_status(call: &Call) -> String {
    let removing = call.node.gossiper().endpoints().find(|(_, states)| states.status.value == Status::Removing);
    match removing.and_then(|(_, states)| states.tokens.value.first()) {
        Some(token) => format!("RemovalStatus: Removing token ({token}).\n"),
        None => "RemovalStatus: No token removals in process.\n".into(),
    }
}
