//! What each replica held when a read came, where that lay, and which version won by which rule.

use super::contents::{Entry, entries, key_text};
use super::words::{clipped, duration, stamp};
use crate::check::Influence;
use crate::model::{DecoratedKey, NodeId, Partition, ReadCommand, ReadTarget, Span};
use crate::node::NodeEvent;
use crate::session::Explanation;
use crate::storage::{Probe, Read};

const MAX_ROWS: usize = 20;
const MAX_ENTRIES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Holdings {
    pub title: String,
    pub replicas: Vec<Holding>,
    /// One for each cell on which those that answered differed.
    pub rules: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Holding {
    pub node: NodeId,
    /// Whether, and how, it was asked.
    pub part: &'static str,
    /// `None` if it was not running.
    pub entries: Option<Vec<Entry>>,
    pub places: String,
}

fn places(read: &Read) -> String {
    let files = read.probes.sstables.iter().filter(|(_, probe)| *probe == Probe::Read);
    let files = files.map(|(generation, _)| format!("nb-{generation}"));
    read.probes.memtable.then(|| t!("memtable").into()).into_iter().chain(files).collect::<Vec<_>>().join(", ")
}

/// Why one version of a cell gave way. `winner` is `None` if a deletion of the row or partition hid it.
fn rule(loser: &Entry, winner: Option<&Entry>) -> String {
    let (place, loser_value) = (&loser.place, &loser.value);
    let Some(winner) = winner else {
        let written = stamp(loser.timestamp);
        return t!(
            "{place}: {loser_value}, written at {written}, is hidden by a newer tombstone.",
            place,
            loser_value,
            written
        );
    };
    let (value, lead) = (&winner.value, Span(winner.timestamp.0.saturating_sub(loser.timestamp.0)));
    match lead {
        Span(1..) => {
            t!(
                "{place}: {value} beats {loser_value}, because its timestamp is {time} newer.",
                place,
                value,
                loser_value,
                time = duration(lead)
            )
        }
        _ if winner.dead => t!("{place}: the timestamps are equal, and a tombstone wins a tie.", place),
        _ => t!(
            "{place}: the timestamps are equal. {value} wins by its TTL, or else as the greater value.",
            place,
            value
        ),
    }
}

/// The partition that went wrong, if one did.
fn troubled(explanation: &Explanation) -> Option<&DecoratedKey> {
    explanation.stories.first().map(|story| {
        let (Influence::Source(write)
        | Influence::Expired(write)
        | Influence::Missed(write, ..)
        | Influence::Beaten(write, _)) = &story.influence;
        &write.mutation.update.key
    })
}

impl Holdings {
    pub(super) fn of(explanation: &Explanation) -> Option<Holdings> {
        let (request, wanted) = (&explanation.request, troubled(explanation));
        let (command, plan, key) = request.events().find_map(|(.., event)| {
            let NodeEvent::Reading { command, plan } = event else { return None };
            let key = match &command.target {
                ReadTarget::Key(key) => Some(key).filter(|key| wanted.is_none_or(|wanted| wanted == *key)),
                ReadTarget::Range(range) => wanted.filter(|key| range.contains(key.token)),
            };
            Some((command, plan, key?))
        })?;
        let list = |partition: Option<&Partition>| {
            partition.map_or_else(Vec::new, |partition| entries(&command.table, partition, MAX_ROWS, command.now))
        };
        let own = ReadCommand { target: ReadTarget::Key(key.clone()), after: None, ..ReadCommand::clone(command) };
        let (mut replicas, mut answers) = (Vec::new(), Vec::new());
        for &node in &plan.natural {
            let answer = request.events().find_map(|(_, by, event)| match event {
                NodeEvent::Read { command: asked, read, digest } if by == node && asked.target == command.target => {
                    Some((read, *digest))
                }
                _ => None,
            });
            let unasked = || explanation.world.node(node).and_then(|node| node.store().read(&own).ok());
            let read = answer.map(|(read, _)| Read::clone(read)).or_else(unasked);
            let held = read.as_ref().map(|read| list(read.response.partition(key)));
            answers.extend(answer.and(held.clone()).into_iter().flatten());
            let part = match answer {
                Some((_, false)) => t!("sent data"),
                Some((_, true)) => t!("sent a digest"),
                None if plan.contacted.contains(&node) => t!("did not answer"),
                None if plan.live.contains(&node) => t!("not asked"),
                None if plan.ignores(node, &explanation.world) => t!("in another datacenter"),
                None => t!("believed down"),
            };
            let entries = held.map(|held| held.into_iter().take(MAX_ENTRIES).collect());
            replicas.push(Holding { node, part, entries, places: read.as_ref().map_or(String::new(), places) });
        }
        let result = request.events().find_map(|(.., event)| match event {
            NodeEvent::Resolved { command: asked, response, .. } if asked.target == command.target => {
                Some(list(response.partition(key)))
            }
            _ => None,
        });
        let mut rules = Vec::new();
        // A counter's shards are added up, and none of them wins.
        for (loser, result) in
            answers.iter().filter(|_| !command.table.is_counter()).filter_map(|one| Some((one, result.as_ref()?)))
        {
            let winner = result.iter().find(|entry| entry.place == loser.place);
            let is_beaten = winner.map_or(result.iter().any(|entry| entry.dead), |winner| winner != loser);
            let rule = is_beaten.then(|| rule(loser, winner));
            rules.extend(rule.filter(|rule| !rules.contains(rule) && rules.len() < MAX_ENTRIES));
        }
        let title = t!("What each replica held of “{key}”", key = clipped(&key_text(&command.table, key), 24));
        Some(Holdings { title, replicas, rules })
    }
}
