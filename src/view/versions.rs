//! The Replicas panel: what each replica holds for the marked key, in aligned rows.

use super::contents::{Entry, entries};
use super::focus::Focus;
use super::levels::Levels;
use super::status::State;
use super::words::{Tone, clipped, nodes, sentences};
use crate::model::{NodeId, Partition, ReadCommand, Result, Time};
use crate::sim::{Machine, World};
use crate::storage::Store;

const MAX_ROWS: u32 = 20;
const MAX_PLACES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Versions {
    pub verdict: String,
    /// The cells and deletions shown: those on which the replicas disagree come first.
    pub places: Vec<String>,
    pub rows: Vec<Version>,
    /// What the client's consistency level promises.
    pub overlap: String,
    pub sum: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub node: NodeId,
    pub state: String,
    pub tone: Tone,
    /// For each place, what the replica has there, and whether that is out of date.
    pub cells: Vec<(Option<Entry>, bool)>,
}

/// What halted nodes would hold if they started now. Replaying a log is work, so it is kept while they stay down.
#[derive(Clone, Debug, Default)]
pub struct Remains(Vec<(NodeId, Time, Store)>);

impl Remains {
    pub fn store<'a>(&'a mut self, machine: &'a Machine, world: &World) -> Option<&'a Store> {
        let (Some(drive), Some((_, since))) = (machine.drive(), machine.halted()) else {
            return Some(machine.node()?.store());
        };
        self.0.retain(|(node, halted, _)| {
            world.machine(*node).and_then(Machine::halted).is_some_and(|(_, since)| since == *halted)
        });
        if self.0.iter().all(|(node, ..)| *node != machine.id) {
            let (schema, config) = (drive.system.schema.clone(), machine.config.store.clone());
            self.0.push((
                machine.id,
                since,
                Store::open(drive.disk.clone(), schema, config, world.now().wall.second()),
            ));
        }
        self.0.iter().find(|(node, ..)| *node == machine.id).map(|(.., store)| store)
    }
}

impl Versions {
    pub(super) fn of(world: &World, focus: &Focus, levels: &Levels, remains: &mut Remains) -> Result<Versions> {
        let (table, key, now) = (focus.require_table()?, focus.decorated(world)?, world.now().wall.second());
        let (ring, replication) = (world.ring(), focus.replication(world));
        let command = ReadCommand { limit: MAX_ROWS, ..ReadCommand::key(table.clone(), key.clone(), now) };
        let list = |partition: &Partition| entries(table, partition, MAX_ROWS as usize, now);

        let (mut merged, mut unreadable) = (Partition::new(key.clone()), Vec::new());
        let mut held: Vec<(&Machine, Vec<Entry>)> = Vec::new();
        let replicas = ring.replicas(replication, key.token).into_iter().chain(ring.pending(replication, key.token));
        for machine in replicas.filter_map(|node| world.machine(node)) {
            let read = remains.store(machine, world).map(|store| store.read(&command));
            unreadable.extend(matches!(read, Some(Err(_))).then_some(machine.id));
            let partition = read.and_then(|read| read.ok()?.response.partitions.last().cloned());
            held.push((machine, partition.as_ref().map(list).unwrap_or_default()));
            partition.into_iter().for_each(|partition| merged.merge(partition));
        }

        let truth = list(&merged);
        let at = |entries: &[Entry], place: &str| entries.iter().find(|entry| entry.place == place).cloned();
        let is_disputed = |place: &str| held.iter().any(|(_, own)| at(own, place) != at(&truth, place));
        let all = || truth.iter().chain(held.iter().flat_map(|(_, own)| own)).map(|entry| entry.place.clone());
        let mut places: Vec<String> = Vec::new();
        for place in all().filter(|place| is_disputed(place)).chain(all()) {
            if places.len() < MAX_PLACES && !places.contains(&place) {
                places.push(place);
            }
        }
        let version = |(machine, own): &(&Machine, Vec<Entry>)| Version {
            node: machine.id,
            state: State::of(machine, world).name().into(),
            tone: if machine.node().is_some() { Tone::Quiet } else { Tone::Bad },
            cells: places.iter().map(|place| (at(own, place), at(own, place) != at(&truth, place))).collect(),
        };
        let rows: Vec<Version> = held.iter().map(version).collect();

        let behind: Vec<NodeId> =
            rows.iter().filter(|row| row.cells.iter().any(|(_, stale)| *stale)).map(|row| row.node).collect();
        let name = clipped(&focus.key, 24);
        let verdict = match behind.len() {
            _ if !unreadable.is_empty() => t!("A read of “{name}” fails on {nodes}.", name, nodes = nodes(&unreadable)),
            _ if places.is_empty() => t!("No replica holds anything for “{name}” yet.", name),
            0 if merged.rows.len() >= MAX_ROWS as usize => {
                t!("The replicas of “{name}” agree on its first {n} rows.", name, n = MAX_ROWS)
            }
            0 => t!("Every replica of “{name}” holds the same.", name),
            n => plural!(
                "{nodes} is behind on “{name}”. The newest timestamp wins.",
                "{nodes} are behind on “{name}”. The newest timestamp wins.",
                n,
                nodes = nodes(&behind),
                name
            ),
        };
        let overlap = sentences([t!("At {level}:", level = levels.chosen[1]), levels.verdict.clone()]);
        Ok(Versions { verdict, places, rows, overlap, sum: levels.sum.clone() })
    }
}
