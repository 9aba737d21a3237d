//! Reports on the node itself.

use super::format::{columns, log_time, say, size};
use super::{Call, Effect};
use crate::cql::RELEASE_VERSION;
use crate::gossip::Status;
use crate::model::{Result, Timestamp};
use crate::node::Activity;

pub(super) fn running(on: bool) -> &'static str {
    if on { "running" } else { "not running" }
}

/// The commands that print one line.
pub(super) fn state(call: &Call) -> Result<Effect> {
    let node = call.node;
    let line = match call.command {
        "statusgossip" => running(node.gossiper().is_enabled()).into(),
        "statusbinary" => running(node.accepts_clients()).into(),
        "statushandoff" => format!("Hinted handoff is {}", running(node.config().hinted_handoff_enabled)),
        "getmaxhintwindow" => format!("Current max hint window: {} ms", node.config().max_hint_window.0 / 1000),
        "getseeds" => {
            let others = node.gossiper().seeds().iter().filter(|seed| **seed != node.id());
            match others.map(|seed| format!(" /{}:7000", seed.address())).collect::<String>() {
                none if none.is_empty() => "Seed node list does not contain any remote node IPs".into(),
                seeds => format!("Current list of seed node IPs, excluding the current node's IP:{seeds}"),
            }
        }
        _ => format!("ReleaseVersion: {RELEASE_VERSION}"),
    };
    Ok((line + "\n").into())
}

pub(super) fn info(call: &Call) -> Result<Effect> {
    let (node, mut text) = (call.node, String::new());
    let mut line = |name: &str, value: &dyn std::fmt::Display| say!(text, "{name:23}: {value}");
    let files = node.store().tables().iter().flat_map(|table| table.sstables());
    line("ID", &node.system().host_id);
    line("Gossip active", &node.gossiper().is_enabled());
    line("Native Transport active", &node.accepts_clients());
    line("Load", &size(node.store().load_bytes()));
    line("Uncompressed load", &size(files.map(|file| file.bytes() - file.data_bytes().0 + file.data_bytes().1).sum()));
    line("Generation No", &node.gossiper().digest(node.id()).generation);
    line("Uptime (seconds)", &((call.now.protocol - node.started()).0 / 1_000_000));
    line("Data Center", &node.location().datacenter);
    line("Rack", &node.location().rack);
    match &node.system().tokens[..] {
        [] => line("Token", &"(node is not joined to the cluster)"),
        tokens if tokens.len() == 1 || call.arguments.has("-T") => tokens.iter().for_each(|token| line("Token", token)),
        tokens => line("Token", &format!("(invoke with -T/--tokens to see all {} tokens)", tokens.len())),
    }
    let bootstrap = match node.status() {
        Status::Starting => "NEEDS_BOOTSTRAP",
        Status::Left(_) => "DECOMMISSIONED",
        _ if node.system().tokens.is_empty() => "IN_PROGRESS",
        _ => "COMPLETED",
    };
    line("Bootstrap state", &bootstrap);
    line("Decommissioning", &(node.status() == Status::Leaving));
    Ok(text.into())
}

pub(super) fn net_stats(call: &Call) -> Result<Effect> {
    let mode = match call.node.status() {
        _ if call.node.is_drained() => "DRAINED",
        Status::Starting => "STARTING",
        Status::Boot | Status::BootReplace(_) | Status::Hibernate => "JOINING",
        Status::Leaving => "LEAVING",
        Status::Left(_) => "DECOMMISSIONED",
        Status::Moving(_) => "MOVING",
        _ => "NORMAL",
    };
    let amount = |bytes: u64| if call.arguments.has("-H") { size(bytes) } else { format!("{bytes} bytes") };
    let stream = |(activity, _)| match activity {
        Activity::Receiving { from, bytes } => {
            Some(format!("    /{}\n        Receiving. Already received {} total\n", from.address(), amount(bytes)))
        }
        Activity::Sending { to, bytes } => {
            Some(format!("    /{}\n        Sending. Already sent {} total\n", to.address(), amount(bytes)))
        }
        _ => None,
    };
    let streams: String = call.node.activities().filter_map(stream).collect();
    let streams = if streams.is_empty() { "Not sending any streams.\n" } else { &streams };
    Ok(format!("Mode: {mode}\n{streams}Read Repair Statistics:\nMismatch (Blocking): {}\n", call.node.read_repairs())
        .into())
}

/// Cassandra counts files where this counts hints, and also gives the newest.
pub(super) fn pending_hints(call: &Call) -> Result<Effect> {
    let (store, gossiper) = (call.node.store(), call.node.gossiper());
    if store.hint_targets().is_empty() {
        return Ok("This node does not have any pending hints\n".to_string().into());
    }
    let mut rows = "Host ID\tAddress\tRack\tDC\tStatus\tTotal hints\tOldest\n".to_string();
    for (target, states) in
        store.hint_targets().into_iter().filter_map(|target| Some((target, gossiper.states(target)?)))
    {
        let (place, status) = (states.location(), if gossiper.is_alive(target) { "UP" } else { "DOWN" });
        let oldest = log_time(Timestamp(store.oldest_hint(target).unwrap_or_default().0 * 1_000_000));
        let (id, address, count) = (states.host_id(), target.address(), store.hint_count(target));
        say!(rows, "{id}\t{address}:7000\t{}\t{}\t{status}\t{count}\t{oldest}", place.rack, place.datacenter);
    }
    Ok(columns(&rows, " ").into())
}
