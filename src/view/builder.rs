//! The cluster builder: a shape, or pasted `nodetool` output, as the script that sets such a cluster up.

use super::commands::scene_with;

use super::sheet::{Entries, FieldId, Form, Input, Sheet};
use super::words::{self, sentences};
use crate::cql::StringLiteral;
use crate::model::NodeId;
use crate::node::Config;
use crate::shell::Topology;
use crate::sim::MAX_NODES;

const DATACENTERS: [&str; 5] = ["east", "west", "north", "south", "centre"];
const MAX_FACTOR: u32 = 9;

/// A script, and what to say of it.
type Built = Result<(String, String), String>;

/// The replication for datacenters of these sizes, none of which can have more replicas than nodes.
fn replication(sizes: &[(&str, u32)], factor: u32) -> (String, String) {
    let each = sizes.iter().map(|(name, nodes)| format!("{}: {}", StringLiteral(name), factor.min(*nodes)));
    let nodes = sizes.iter().map(|(_, nodes)| nodes).sum::<u32>();
    let nodes = plural!("{n} node", "{n} nodes", n = nodes);
    let shape = plural!("{nodes} in one datacenter.", "{nodes} in {n} datacenters.", n = sizes.len(), nodes);
    let lowered = sizes
        .iter()
        .any(|(_, nodes)| *nodes < factor)
        .then(|| t!("A datacenter gets no more replicas than it has nodes.").into());
    (each.collect::<Vec<_>>().join(", "), sentences([shape, lowered.unwrap_or_default()]))
}

fn shaped(form: &mut Form, factor: Result<u32, String>) -> Built {
    let most = MAX_NODES as u32;
    let (datacenters, nodes, racks, tokens) = (
        form.number(FieldId::Datacenters, t!("Datacenters"), "1", DATACENTERS.len() as u32),
        form.number(FieldId::Nodes, t!("Nodes in each"), "6", most),
        form.number(FieldId::Racks, t!("Racks in each"), "3", most),
        form.number(FieldId::Tokens, t!("Tokens a node"), "4", Config::MAX_TOKENS),
    );
    let partitioner = form.word(FieldId::Partitioner, t!("Partitioner"), "murmur3", "murmur3 random");
    let (datacenters, nodes, racks, tokens) = (datacenters?, nodes?, racks?, tokens?);
    if datacenters * nodes > most {
        return Err(t!(
            "That makes {nodes} nodes, and a cluster has at most {most}.",
            nodes = datacenters * nodes,
            most
        ));
    }
    let names = if datacenters == 1 { &["datacenter1"] } else { &DATACENTERS[..datacenters as usize] };
    let line = |name: &&str| {
        format!(
            "cluster nodes={nodes} dc={name} racks={} num_tokens={tokens} partitioner={partitioner}",
            racks.min(nodes)
        )
    };
    let (factors, remark) = replication(&names.iter().map(|name| (*name, nodes)).collect::<Vec<_>>(), factor?);
    Ok((scene_with(&names.iter().map(line).collect::<Vec<_>>().join("\n"), &factors), remark))
}

/// The nodes that were down are stopped once the table is there.
pub(super) fn pasted(text: &str, factor: u32) -> Built {
    let topology = Topology::parse(text).map_err(|error| error.message.clone())?;
    let mut sizes: Vec<(&str, u32)> = Vec::new();
    for host in &topology.hosts {
        match sizes.iter_mut().find(|(name, _)| *name == host.datacenter) {
            Some((_, nodes)) => *nodes += 1,
            None => sizes.push((&host.datacenter, 1)),
        }
    }
    let (factors, shape) = replication(&sizes, factor);
    let mut script = scene_with(&topology.declarations(), &factors);
    let down: Vec<NodeId> = topology.nodes().filter(|(_, host)| host.down).map(|(id, _)| id).collect();
    let changing: Vec<NodeId> = topology.nodes().filter(|(_, host)| host.changing).map(|(id, _)| id).collect();
    let mut remarks = vec![shape];
    if !down.is_empty() {
        script += &format!("\nstop {}", words::arguments(&down));
        remarks.push(t!("Down: {nodes}.", nodes = words::nodes(&down)));
    }
    if !changing.is_empty() {
        remarks
            .push(t!("Joining, leaving or moving there, but normal here: {nodes}.", nodes = words::nodes(&changing)));
    }
    if topology.hosts.iter().any(|host| host.tokens.is_empty()) {
        remarks.push(t!("Tokens are chosen anew; nodetool ring would give the real ones.").into());
    }
    Ok((script, sentences(remarks)))
}

pub(super) fn sheet(entries: &Entries) -> Sheet {
    let mut form = Form { entries, fields: Vec::new() };
    let factor = form.number(FieldId::Factor, t!("Replication factor"), "3", MAX_FACTOR);
    let built = match entries.get(FieldId::Pasted).filter(|text| !text.trim().is_empty()) {
        Some(text) => factor.and_then(|factor| pasted(text, factor)),
        None => shaped(&mut form, factor),
    };
    form.fields.rotate_left(1);
    form.field(
        FieldId::Pasted,
        t!("Or paste the output of nodetool status or nodetool ring. It stays in this browser."),
        "",
        Input::Pasted,
    );
    let remark = built.as_ref().map_or(String::new(), |(_, remark)| remark.clone());
    let script = built.map(|(script, _)| script);
    Sheet { title: t!("Build a cluster"), fields: form.fields, script, remark, submit: t!("Build it") }
}
