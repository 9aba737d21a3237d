//! Puts facts and faults into sentences.

use super::chronicle::{Kind, Line};
use super::focus::Focus;
use super::shape::Colour;
use super::words::{Tone, clipped, duration, nodes, percent, sentences, size};
use crate::gossip::Status;
use crate::model::{NodeId, Replication, Span, Time};
use crate::node::NodeEvent;
use crate::ring::MemberState;
use crate::sim::{Action, Event, Fact, Halt, World};
use crate::storage::{FlushReason, StorageEvent};

/// Remembers just enough to tell each piece of news once.
#[derive(Clone, Debug, Default)]
pub struct Narrator {
    /// The nodes that somebody has marked down, and nobody has since marked up.
    down: Vec<NodeId>,
    /// The node whose place in the ring is changing, and the share of the ring that this gives another replica.
    changing: Option<(NodeId, Option<f64>)>,
}

type News = (Kind, Tone, String);

pub fn line(time: Time, node: Option<NodeId>, (kind, tone, text): News, world: &World) -> Line {
    let shown = time + (world.now().elapsed - world.time());
    Line { time, shown, kind, tone, colour: node.map_or(Colour::Muted, Colour::of), text }
}

impl Narrator {
    /// Picks up the story at another moment.
    pub fn at(world: &World) -> Narrator {
        let unreachable = world.nodes().flat_map(|node| node.gossiper().unreachable());
        let mut narrator = Narrator::default();
        for &node in unreachable {
            narrator.note_down(node);
        }
        let changing = world.ring().members().iter().find(|member| member.state != MemberState::Normal);
        Narrator { changing: changing.map(|member| (member.id, None)), ..narrator }
    }

    fn note_down(&mut self, node: NodeId) -> bool {
        let is_news = !self.down.contains(&node);
        self.down.extend(is_news.then_some(node));
        is_news
    }

    pub fn tell(&mut self, fact: &Fact, world: &World, focus: &Focus) -> Option<Line> {
        let (node, news) = match &fact.event {
            Event::Node(node, NodeEvent::Announced { node: subject, status, .. }) => (
                Some(*subject),
                (
                    Kind::Topology,
                    Tone::Plain,
                    self.announcement(*node, *subject, *status, world, focus.replication(world))?,
                ),
            ),
            Event::Node(node, event) => (Some(*node), self.doing(*node, event, world)?),
            Event::Started(node) if world.ring().member(*node).is_none() => {
                let text = t!("{node} starts empty, and asks a seed node who else is in the cluster.", node);
                (Some(*node), (Kind::Topology, Tone::Plain, text))
            }
            Event::Started(node) => (
                Some(*node),
                (Kind::Topology, Tone::Plain, t!("{node} starts again, with only what is on its disk.", node)),
            ),
            Event::Halted(node, how) if world.machine(*node).is_some() => {
                (Some(*node), (Kind::Fault, Tone::Bad, halt(*node, *how)))
            }
            Event::Skipped(span) if *span >= Span::seconds(60) => (
                None,
                (
                    Kind::Skip,
                    Tone::Plain,
                    t!("With the cluster at rest, the clocks jump {time}.", time = duration(*span)),
                ),
            ),
            _ => return None,
        };
        Some(line(fact.time, node, news, world))
    }

    fn announcement(
        &mut self,
        by: NodeId,
        node: NodeId,
        status: Status,
        world: &World,
        replication: &Replication,
    ) -> Option<String> {
        let begun = match status {
            Status::Boot => t!("{node} announces its tokens", node),
            Status::BootReplace(dead) => t!("{node} takes the tokens of {dead}", node, dead),
            Status::Leaving => t!("{node} announces that it is leaving", node),
            Status::Moving(_) => t!("{node} announces its new token", node),
            Status::Removing => t!("{by} announces the removal of {node}", by, node),
            Status::Normal | Status::Left(_) | Status::Removed(_) => {
                let (_, share) = self.changing.take_if(|(changing, _)| *changing == node)?;
                let done = match status {
                    Status::Normal => t!("{node} now owns its ranges.", node),
                    _ => t!("{node} is out of the ring.", node),
                };
                let moved = share.map(|share| {
                    t!("A replica changed for {share} of the ring; the rest stayed put.", share = percent(share))
                });
                return Some(sentences([done, moved.unwrap_or_default()]));
            }
            _ => return None,
        };
        // Unpaced, the world may be well past the fact by now.
        let ring = world.ring();
        let under_way = ring.member(node).is_some_and(|member| member.state != MemberState::Normal);
        let share = under_way.then(|| {
            ring.movements(replication).iter().fold(0.0, |sum, moved| sum + ring.partitioner().size(moved.range))
        });
        self.changing = Some((node, share));
        Some(t!("{begun}, then waits 30 s for every node to hear. Only the hatched ranges will change hands.", begun))
    }

    fn doing(&mut self, node: NodeId, event: &NodeEvent, world: &World) -> Option<News> {
        Some(match event {
            NodeEvent::MarkedDown { peer, phi: Some(phi) } if self.note_down(*peer) => {
                let text = t!(
                    "{node} is the first to convict {peer}, at φ {phi}. Each node has to decide that for itself.",
                    node,
                    peer,
                    phi = format!("{phi:.1}")
                );
                (Kind::Fault, Tone::Warning, text)
            }
            NodeEvent::MarkedUp(peer) if self.down.contains(peer) => {
                self.down.retain(|other| other != peer);
                (
                    Kind::Topology,
                    Tone::Good,
                    t!("{peer} answers an echo from {node}, which marks it up again.", peer, node),
                )
            }
            NodeEvent::HintsDelivered { target, delivered: delivered @ 1.. } => {
                let text = t!(
                    "{node} hands {target} {writes} that it missed, kept as hints.",
                    node,
                    target,
                    writes = plural!("{n} write", "{n} writes", n = *delivered)
                );
                (Kind::Topology, Tone::Good, text)
            }
            NodeEvent::StreamStarted(session) => {
                let ranges = session.tables.iter().map(|(_, ranges)| ranges.len()).max()?;
                (
                    Kind::Topology,
                    Tone::Plain,
                    t!(
                        "{node} streams {ranges} from {source}, while requests go on.",
                        node,
                        ranges = plural!("{n} range", "{n} ranges", n = ranges),
                        source = session.source
                    ),
                )
            }
            NodeEvent::Streamed { session, partitions, bytes } => {
                let what =
                    format!("{} ({})", plural!("{n} partition", "{n} partitions", n = *partitions), size(*bytes));
                (
                    Kind::Storage,
                    Tone::Quiet,
                    t!("{node} received {what} from {source}.", node, what, source = session.source),
                )
            }
            NodeEvent::TreesCompared { pair: [one, other], differing, .. } => match differing.len() {
                0 => {
                    (Kind::Storage, Tone::Quiet, t!("Repair: the Merkle trees of {one} and {other} agree.", one, other))
                }
                ranges => {
                    let text = t!(
                        "Repair: the Merkle trees of {one} and {other} differ in {ranges}, which they exchange.",
                        one,
                        other,
                        ranges = plural!("{n} range", "{n} ranges", n = ranges)
                    );
                    (Kind::Topology, Tone::Warning, text)
                }
            },
            NodeEvent::Storage(event) => storage(node, event, world)?,
            _ => return None,
        })
    }
}

fn halt(node: NodeId, how: Halt) -> String {
    match how {
        Halt::Stop => t!("{node} shuts down cleanly and says so, so its peers mark it down at once.", node),
        Halt::Crash => {
            t!("{node} crashes and loses its memtable. Nobody is told: the others can only notice its silence.", node)
        }
        Halt::PowerOff => {
            t!("{node} loses power, and with it whatever its commit log had not synced. Nobody is told.", node)
        }
    }
}

fn storage(node: NodeId, event: &StorageEvent, world: &World) -> Option<News> {
    let name = |table| world.schema().table_by_id(table).map_or(t!("a dropped table"), |table| &table.name);
    Some(match event {
        StorageEvent::FlushStarted { table, generation, reason: FlushReason::UserForced } => {
            let text = t!(
                "{node} freezes its memtable of {table} and writes it to nb-{generation}, an SSTable that will never change.",
                node,
                table = name(*table),
                generation
            );
            (Kind::Topology, Tone::Plain, text)
        }
        StorageEvent::Flushed { table, generation, partitions, .. } => (
            Kind::Storage,
            Tone::Quiet,
            t!(
                "{node} flushed {partitions} of {table} to nb-{generation}.",
                node,
                partitions = plural!("{n} partition", "{n} partitions", n = *partitions),
                table = name(*table),
                generation
            ),
        ),
        StorageEvent::Compacted { table, inputs, outputs, purged, .. } => {
            let (inputs, table, outputs) =
                (plural!("{n} SSTable", "{n} SSTables", n = inputs.len()), name(*table), outputs.len());
            let text = match *purged {
                0 => t!("{node} compacted {inputs} of {table} into {outputs}.", node, inputs, table, outputs),
                _ => t!(
                    "{node} compacted {inputs} of {table} into {outputs}, purging {tombstones}.",
                    node,
                    inputs,
                    table,
                    outputs,
                    tombstones = plural!("{n} tombstone", "{n} tombstones", n = *purged)
                ),
            };
            (Kind::Storage, Tone::Quiet, text)
        }
        StorageEvent::Replayed { mutations, lost_bytes } => {
            let replayed = t!(
                "{node} replays {writes} from its commit log.",
                node,
                writes = plural!("{n} write", "{n} writes", n = *mutations)
            );
            let lost = (*lost_bytes > 0)
                .then(|| t!("The last {size} never reached the disk whole.", size = size(u64::from(*lost_bytes))));
            (Kind::Topology, Tone::Plain, sentences([replayed, lost.unwrap_or_default()]))
        }
        _ => return None,
    })
}

/// The faults that no node reports.
pub fn fault(action: &Action, statement: &str) -> Option<News> {
    let statement = clipped(statement, 60);
    let text = match action {
        Action::Cut(_) => {
            t!("The network is cut ({statement}). A node of which no news gets through will be marked down.", statement)
        }
        Action::Lose(_) => t!("The network now loses messages ({statement}).", statement),
        Action::Drop(verb, from, to) => {
            t!("The {verb} from {from} will never reach {to}.", verb = verb.name(), from, to)
        }
        Action::Freeze(who, span) => {
            t!(
                "{nodes} pauses for {time}, as in a long garbage collection.",
                nodes = nodes(who),
                time = duration(*span)
            )
        }
        Action::Slow(who, span) => {
            t!("Everything sent to {nodes} now takes {time} longer.", nodes = nodes(who), time = duration(*span))
        }
        Action::Skew(who, _) => {
            t!(
                "The clock of {nodes} is set ({statement}). What it stamps itself will carry that time.",
                nodes = nodes(who),
                statement
            )
        }
        Action::Heal => return Some((Kind::Topology, Tone::Good, t!("The network is whole again.").into())),
        _ => return None,
    };
    Some((Kind::Fault, Tone::Bad, text))
}
