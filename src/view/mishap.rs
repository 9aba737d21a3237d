//! The fault dialog: any fault, of any size, on any node, rack or datacenter.

use super::sheet::{Entries, FieldId, Form, Sheet};
use super::words::{self, argument, arguments};
use crate::model::{Location, NodeId, sorted_set};
use crate::node::Verb;
use crate::sim::{Machine, World};

/// How a script names a rack, or without one the whole datacenter: by a name if one will do, and else node by node.
pub(super) fn group(world: &World, place: &Location, rack: bool) -> String {
    let nodes = |test: &dyn Fn(&Machine) -> bool| -> Vec<NodeId> {
        world.machines().filter(|machine| test(machine)).map(|machine| machine.id).collect()
    };
    let members = nodes(&|other| other.location.datacenter == place.datacenter && (!rack || other.location == *place));
    let is_exact = |name: &String| {
        name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || "-_.:".contains(c))
            && NodeId::parse(name).is_none()
            && nodes(&|other| other.location.includes(other.id, name)) == members
    };
    let candidates =
        [place.rack.to_string(), format!("{}:{}", place.datacenter, place.rack), place.datacenter.to_string()];
    candidates.into_iter().skip(if rack { 0 } else { 2 }).find(is_exact).unwrap_or_else(|| arguments(&members))
}

/// What a script calls each datacenter, rack and node, with its label.
fn targets(world: &World, selected: Option<NodeId>) -> Vec<(String, String)> {
    let mut places = sorted_set(world.machines().map(|machine| machine.location.clone()).collect());
    let node = |id: NodeId| (id.to_string(), id.to_string());
    let mut targets = Vec::from_iter(selected.map(node));
    let several = places.first().map(|place| &place.datacenter) != places.last().map(|place| &place.datacenter);
    for place in places.iter().filter(|_| places.len() > 1) {
        targets.push((group(world, place, true), t!("rack: {name}", name = words::place(place, several))));
    }
    places.dedup_by(|a, b| a.datacenter == b.datacenter);
    for place in places.iter().filter(|_| several) {
        targets.push((group(world, place, false), t!("datacenter: {name}", name = place.datacenter)));
    }
    targets.push(("all".into(), t!("every node").into()));
    targets.extend(world.machines().map(|machine| machine.id).filter(|id| Some(*id) != selected).map(node));
    targets
}

/// Each pair of datacenters, as `latency` takes it.
fn links(world: &World) -> Vec<(String, String)> {
    let (names, mut links) =
        (sorted_set(world.machines().map(|node| &*node.location.datacenter).collect()), Vec::new());
    for (index, near) in names.iter().enumerate() {
        let link = |far: &&str| (format!("{} {}", argument(near), argument(far)), format!("{near} ↔ {far}"));
        links.extend(names[index + 1..].iter().map(link));
    }
    links
}

pub(super) fn sheet(entries: &Entries, world: &World, selected: Option<NodeId>) -> Sheet {
    let faults = [
        ("poweroff", t!("Power cut"), t!("Whatever was not synced is lost, and nobody is told.")),
        ("crash", t!("Crash"), t!("The process is killed, and nobody is told.")),
        ("stop", t!("Clean shutdown"), t!("The others are told, and mark it down at once.")),
        ("freeze", t!("Pause"), t!("The process does nothing for a while, as in a long garbage collection.")),
        ("skew", t!("Wrong clock"), t!("What it stamps carries the wrong time, and the newest timestamp wins.")),
        ("slow", t!("Slow network"), t!("Everything that it receives is late.")),
        ("partition", t!("Partition"), t!("Nothing passes between it and the other nodes. Clients reach both sides.")),
        ("cut", t!("One-way cut"), t!("It hears the others, but nothing that it sends gets through.")),
        ("lose", t!("Lost messages"), t!("Some of what is sent to it never arrives.")),
        ("latency", t!("Distance between datacenters"), t!("This is the time one way.")),
    ];
    let (mut form, mut targets, links) = (Form { entries, fields: Vec::new() }, targets(world, selected), links(world));
    let offered = faults.iter().filter(|(command, ..)| *command != "latency" || !links.is_empty());
    let fault = form.choice(
        FieldId::Fault,
        t!("Fault"),
        offered.map(|(command, name, _)| (command.to_string(), name.to_string())).collect(),
    );
    match &*fault {
        "skew" => targets.insert(targets.len().min(1), ("client".into(), t!("the client").into())),
        "partition" => targets.retain(|(name, _)| name != "all"),
        _ => {}
    }
    let target = match &*fault {
        "latency" => form.choice(FieldId::Link, t!("Between"), links),
        _ => form.choice(FieldId::Target, t!("Where"), targets),
    };
    let rest = match &*fault {
        "freeze" => form.word(FieldId::Pause, t!("For"), "30s", "500ms 2s 5s 10s 30s 2m"),
        "slow" | "latency" => form.word(FieldId::Delay, t!("Delay"), "200ms", "5ms 30ms 80ms 200ms 1s 3s 6s"),
        "skew" => form.word(FieldId::Skew, t!("Off by"), "-30s", "-1d -1h -30s -1s -50ms 0s +50ms +1s +30s +1h +1d"),
        "cut" => "-> all".into(),
        _ => "".into(),
    };
    let script = match &*fault {
        "lose" => {
            let verbs = Verb::ALL.iter().fold("all".to_string(), |all, verb| all + " " + verb.name());
            let verb = form.word(FieldId::Verb, t!("Which messages"), "all", &verbs);
            format!(
                "lose {verb} to {target} {}",
                form.word(FieldId::Share, t!("How many"), "50%", "5% 20% 50% 80% 100%")
            )
        }
        _ => format!("{fault} {target} {rest}").trim_end().into(),
    };
    let remark = faults.iter().find(|(command, ..)| **command == *fault).map_or("", |(.., remark)| remark).into();
    Sheet { title: t!("Cause a fault"), fields: form.fields, script: Ok(script), remark, submit: t!("Do it") }
}
