//! Puts facts and faults into sentences.

use super::chronicle::{Kind, Line};
use super::shape::Colour;
use super::words::{Tone, clipped, count, duration, nodes, percent, size};
use crate::check::Anomaly;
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

    pub fn tell(&mut self, fact: &Fact, world: &World, replication: &Replication) -> Option<Line> {
        let (node, news) = match &fact.event {
            Event::Node(node, NodeEvent::Announced { node: subject, status, .. }) => (
                Some(*subject),
                (Kind::Topology, Tone::Plain, self.announcement(*node, *subject, *status, world, replication)?),
            ),
            Event::Node(node, event) => (Some(*node), self.doing(*node, event, world)?),
            Event::Started(node) if world.ring().member(*node).is_none() => {
                let text = format!("{node} starts empty, and asks a seed node who else is in the cluster.");
                (Some(*node), (Kind::Topology, Tone::Plain, text))
            }
            Event::Started(node) => (
                Some(*node),
                (Kind::Topology, Tone::Plain, format!("{node} starts again, with only what is on its disk.")),
            ),
            Event::Halted(node, how) if world.machine(*node).is_some() => {
                (Some(*node), (Kind::Fault, Tone::Bad, halt(*node, *how)))
            }
            Event::Skipped(span) if *span >= Span::seconds(60) => (
                None,
                (Kind::Skip, Tone::Plain, format!("With the cluster at rest, the clocks jump {}.", duration(*span))),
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
            Status::Boot => format!("{node} announces its tokens"),
            Status::BootReplace(dead) => format!("{node} takes the tokens of {dead}"),
            Status::Leaving => format!("{node} announces that it is leaving"),
            Status::Moving(_) => format!("{node} announces its new token"),
            Status::Removing => format!("{by} announces the removal of {node}"),
            Status::Normal | Status::Left(_) | Status::Removed(_) => {
                let (_, share) = self.changing.take_if(|(changing, _)| *changing == node)?;
                let verb = if status == Status::Normal { "now owns its ranges" } else { "is out of the ring" };
                let moved = share.map(|share| {
                    format!(" A replica changed for {} of the ring; the rest stayed put.", percent(share))
                });
                return Some(format!("{node} {verb}.{}", moved.unwrap_or_default()));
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
        Some(format!("{begun}, then waits 30 s for every node to hear. Only the hatched ranges will change hands."))
    }

    fn doing(&mut self, node: NodeId, event: &NodeEvent, world: &World) -> Option<News> {
        Some(match event {
            NodeEvent::MarkedDown { peer, phi: Some(phi) } if self.note_down(*peer) => {
                let text = format!(
                    "{node} is the first to convict {peer}, at φ {phi:.1}. Each node has to decide that for itself."
                );
                (Kind::Fault, Tone::Warning, text)
            }
            NodeEvent::MarkedUp(peer) if self.down.contains(peer) => {
                self.down.retain(|other| other != peer);
                (Kind::Topology, Tone::Good, format!("{peer} answers an echo from {node}, which marks it up again."))
            }
            NodeEvent::HintsDelivered { target, delivered: delivered @ 1.., .. } => {
                let text = format!(
                    "{node} hands {target} {} that it missed, kept as hints.",
                    count(*delivered as usize, "write")
                );
                (Kind::Topology, Tone::Good, text)
            }
            NodeEvent::StreamStarted(session) => {
                let ranges = session.tables.iter().map(|(_, ranges)| ranges.len()).max()?;
                (
                    Kind::Topology,
                    Tone::Plain,
                    format!("{node} streams {} from {}, while requests go on.", count(ranges, "range"), session.source),
                )
            }
            NodeEvent::Streamed { session, partitions, bytes } => {
                let what = format!("{} ({})", count(*partitions as usize, "partition"), size(*bytes));
                (Kind::Storage, Tone::Quiet, format!("{node} received {what} from {}.", session.source))
            }
            NodeEvent::TreesCompared { pair: [one, other], differing, .. } => match differing.len() {
                0 => (Kind::Storage, Tone::Quiet, format!("Repair: the Merkle trees of {one} and {other} agree.")),
                ranges => {
                    let text = format!(
                        "Repair: the Merkle trees of {one} and {other} differ in {}, which they exchange.",
                        count(ranges, "range")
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
        Halt::Stop => format!("{node} shuts down cleanly and says so, so its peers mark it down at once."),
        Halt::Crash => {
            format!("{node} crashes and loses its memtable. Nobody is told: the others can only notice its silence.")
        }
        Halt::PowerOff => {
            format!("{node} loses power, and with it whatever its commit log had not synced. Nobody is told.")
        }
    }
}

fn storage(node: NodeId, event: &StorageEvent, world: &World) -> Option<News> {
    let name = |table| world.schema().table_by_id(table).map_or(String::new(), |table| format!(" of {}", table.name));
    Some(match event {
        StorageEvent::FlushStarted { table, generation, reason: FlushReason::UserForced } => {
            let text = format!(
                "{node} freezes its memtable{} and writes it to nb-{generation}, an SSTable that will never change.",
                name(*table)
            );
            (Kind::Topology, Tone::Plain, text)
        }
        StorageEvent::Flushed { table, generation, partitions, .. } => (
            Kind::Storage,
            Tone::Quiet,
            format!("{node} flushed {}{} to nb-{generation}.", count(*partitions as usize, "partition"), name(*table)),
        ),
        StorageEvent::Compacted { table, inputs, outputs, purged, .. } => {
            let purged =
                if *purged > 0 { format!(", purging {}", count(*purged as usize, "tombstone")) } else { String::new() };
            let text = format!(
                "{node} compacted {}{} into {}{purged}.",
                count(inputs.len(), "SSTable"),
                name(*table),
                outputs.len()
            );
            (Kind::Storage, Tone::Quiet, text)
        }
        StorageEvent::Replayed { mutations, lost_bytes } => {
            let lost = if *lost_bytes > 0 {
                format!(" The last {} never reached the disk whole.", size(u64::from(*lost_bytes)))
            } else {
                String::new()
            };
            (
                Kind::Topology,
                Tone::Plain,
                format!("{node} replays {} from its commit log.{lost}", count(*mutations as usize, "write")),
            )
        }
        _ => return None,
    })
}

pub fn anomaly(anomaly: &Anomaly, world: &World) -> Line {
    let text = format!("{}: {} Cause: {}", anomaly.kind.name(), clipped(&anomaly.subject.text, 90), anomaly.cause);
    line(anomaly.subject.time, None, (Kind::Anomaly, Tone::Bad, text), world)
}

/// The faults that no node reports.
pub fn fault(action: &Action, statement: &str) -> Option<News> {
    let statement = clipped(statement, 60);
    let text = match action {
        Action::Cut(_) => {
            format!("The network is cut ({statement}). Each side will come to believe that the other is down.")
        }
        Action::Lose(_) => format!("The network now loses messages ({statement})."),
        Action::Freeze(who, span) => {
            format!("{} pauses for {}, as in a long garbage collection.", nodes(who), duration(*span))
        }
        Action::Slow(who, span) => format!("Everything sent to {} now takes {} longer.", nodes(who), duration(*span)),
        Action::Skew(who, _) => {
            format!("The clock of {} is set ({statement}). What it stamps itself will carry that time.", nodes(who))
        }
        Action::Heal => return Some((Kind::Topology, Tone::Good, "The network is whole again.".into())),
        _ => return None,
    };
    Some((Kind::Fault, Tone::Bad, text))
}
