//! Why an anomaly happened: the reasons that Cassandra allows one, tried in turn.

use std::fmt;

use super::calls::{Call, Incident, Seen, Timeline, Written};
use crate::model::{Consistency, NodeId, Replication, Span, Time};
use crate::node::ReplicaPlan;
use crate::sim::Halt;

/// Gossip has carried a change to every node that it can reach well within this.
const SPREAD: Span = Span::seconds(60);

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// R + W does not exceed RF. With the replicas that the read heard from.
    NoOverlap {
        write: Consistency,
        read: Consistency,
        factor: u16,
        sources: Vec<NodeId>,
    },
    /// The client's policy reported success for a write that had timed out.
    Downgraded,
    OnlyHinted,
    ReplicationChanged,
    /// With the time of the crash or power cut.
    UnsyncedLog(NodeId, Halt, Time),
    NoCommitLog(NodeId),
    UnsafeRingChange(NodeId, &'static str),
    /// Coordinators held different rings.
    RingDisagreement(NodeId),
    Scrubbed(NodeId),
    TombstonePurged,
    /// By this much its timestamp was not the greater.
    OlderTimestamp(Span),
    PlainWrites,
    LocalSerial,
    PaxosStateNotStreamed(NodeId),
    /// The start of the history is gone.
    Unknown,
    Broken,
}

/// A sentence, and the values of its `{names}`. The page translates it, and `check` prints it as it is.
pub type Wording = (&'static str, Vec<(&'static str, String)>);

impl Cause {
    pub fn wording(&self) -> Wording {
        match self {
            Cause::NoOverlap { write, read, factor, sources } => {
                let sources = sources.iter().map(NodeId::to_string).collect::<Vec<_>>().join(", ");
                wording!(
                    "a write at {write} and a read at {read} need share no replica at RF {factor}; the read heard from {sources}.",
                    write,
                    read,
                    factor,
                    sources
                )
            }
            Cause::Downgraded => wording!("the client's retry policy accepted fewer replicas than its level asks for."),
            Cause::OnlyHinted => wording!("at ANY a write succeeds without reaching any replica."),
            Cause::ReplicationChanged => wording!("the keyspace's replication changed, which moves no data."),
            Cause::UnsyncedLog(node, how, time) => match (how, format!("{:.3}", time.0 as f64 / 1e6)) {
                (Halt::PowerOff, time) => {
                    wording!(
                        "{node} lost power at {time} s, before its commit log had made the write safe.",
                        node,
                        time
                    )
                }
                (_, time) => {
                    wording!("{node} crashed at {time} s, before its commit log had made the write safe.", node, time)
                }
            },
            Cause::NoCommitLog(node) => wording!("{node} went down, and the keyspace has durable_writes off.", node),
            Cause::UnsafeRingChange(node, how) => (how, vec![("node", node.to_string())]),
            Cause::RingDisagreement(node) => {
                wording!("not every coordinator had heard of the change that {node} made to the ring.", node)
            }
            Cause::Scrubbed(node) => wording!("a scrub on {node} dropped damaged data.", node),
            Cause::TombstonePurged => {
                wording!("a replica missed the delete, and gc_grace_seconds passed before it was repaired.")
            }
            Cause::OlderTimestamp(Span::ZERO) => {
                wording!("both have the same timestamp, and the tie went the other way.")
            }
            Cause::OlderTimestamp(behind) => {
                let behind = format!("{:.6}", behind.as_seconds());
                wording!(
                    "it came later, but its timestamp is {behind} s older, and the greater timestamp wins.",
                    behind
                )
            }
            Cause::PlainWrites => wording!("the partition also took plain writes, which bypass Paxos."),
            Cause::LocalSerial => wording!("LOCAL_SERIAL orders statements only within one datacenter."),
            Cause::PaxosStateNotStreamed(node) => {
                wording!("{node} changed the ring, and Paxos state is not streamed.", node)
            }
            Cause::Unknown => wording!("the cause lies before the part of the history that is kept."),
            Cause::Broken => wording!("nothing in Cassandra's rules allows this. It is a fault in Ringside."),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (text, values) = self.wording();
        f.write_str(
            &values.iter().fold(text.into(), |text: String, (name, value)| text.replace(&format!("{{{name}}}"), value)),
        )
    }
}

/// The fewest replicas that a level vouches for: in all, and in one datacenter.
fn vouched(plan: &ReplicaPlan, datacenter: &str) -> (u16, u16) {
    let replication = &plan.keyspace.replication;
    let majority = |factor: u16| factor / 2 + 1;
    let local = |count| (count, if *plan.datacenter == *datacenter { count } else { 0 });
    match (plan.consistency, replication) {
        (Consistency::Any, _) => (0, 0),
        (Consistency::One, _) => (1, 0),
        (Consistency::Two, _) => (2, 0),
        (Consistency::Three, _) => (3, 0),
        (Consistency::All, _) => (replication.factor(), 0),
        (Consistency::LocalOne, _) => local(1),
        (Consistency::LocalQuorum | Consistency::LocalSerial, _) => {
            local(majority(replication.factor_in(&plan.datacenter)))
        }
        (Consistency::EachQuorum, Replication::NetworkTopology(factors)) => {
            let each = factors.iter().filter(|(_, factor)| *factor > 0).map(|(_, factor)| majority(*factor));
            (each.sum(), majority(replication.factor_in(datacenter)))
        }
        _ => (majority(replication.factor()), 0),
    }
}

/// R + W > RF, over the whole cluster or within some datacenter.
fn must_overlap(write: &ReplicaPlan, read: &ReplicaPlan) -> bool {
    let replication = &read.keyspace.replication;
    let within = |datacenter: &str, factor: u16| {
        factor > 0 && vouched(write, datacenter).1 + vouched(read, datacenter).1 > factor
    };
    vouched(write, "").0 + vouched(read, "").0 > replication.factor()
        || matches!(replication, Replication::NetworkTopology(factors) if factors.iter().any(|(name, factor)| within(name, *factor)))
}

impl Timeline {
    /// What the lack of any reason means.
    pub(super) fn no_excuse(&self) -> Cause {
        if self.partial { Cause::Unknown } else { Cause::Broken }
    }

    /// Something up to `until` that could have taken a write from a replica that had acknowledged it.
    pub(super) fn reason_for_loss(&self, call: &Call, written: &Written, until: Time) -> Option<Cause> {
        self.between(call.start, until).find_map(|(time, incident)| match incident {
            Incident::Halt(node, how, window) => {
                let (_, applied) = call.applied.iter().find(|(other, applied)| *other == node && *applied <= time)?;
                let unlogged = (!written.plan.keyspace.durable_writes).then_some(Cause::NoCommitLog(node));
                unlogged
                    .or((time - *applied <= window && window > Span::ZERO)
                        .then_some(Cause::UnsyncedLog(node, how, time)))
            }
            Incident::RingChange(node, Some(how)) => Some(Cause::UnsafeRingChange(node, how)),
            Incident::Scrub(node) => Some(Cause::Scrubbed(node)),
            _ => None,
        })
    }

    /// A change to the ring that some coordinators may not have heard of, at some point from `from` to `to`.
    pub(super) fn unheard_change(&self, from: Time, to: Time) -> Option<Cause> {
        self.between(Time(i64::MIN), to).find_map(|(changed, incident)| {
            let Incident::RingChange(node, _) = incident else { return None };
            let hinders = |(start, fault): (Time, Incident)| matches!(fault, Incident::NetworkFault(end) if start <= changed + SPREAD && changed <= end + SPREAD && from <= end.max(changed) + SPREAD);
            self.between(Time(i64::MIN), to).any(hinders).then_some(Cause::RingDisagreement(node))
        })
    }

    /// A node that had left before the call began, and that its coordinator still took for a replica.
    pub(super) fn ghost(&self, call: &Call, plan: &ReplicaPlan) -> Option<Cause> {
        let mut departures =
            self.departures.iter().filter(|(time, node)| *time <= call.start && plan.natural.contains(node));
        departures.next().map(|&(_, node)| Cause::RingDisagreement(node))
    }

    /// Why a read missed a write that had been acknowledged before it began.
    pub(super) fn reason_for_miss(
        &self,
        (writer, written): (&Call, &Written),
        (reader, seen): (&Call, &Seen),
    ) -> Cause {
        let (write, read) = (&*written.plan, &*seen.plan);
        if write.keyspace.replication != read.keyspace.replication {
            return Cause::ReplicationChanged;
        } else if !must_overlap(write, read) {
            let factor = read.keyspace.replication.factor();
            return Cause::NoOverlap {
                write: write.consistency,
                read: read.consistency,
                factor,
                sources: seen.sources.to_vec(),
            };
        }
        // Just after a change ends, some coordinators write to the new replicas while others still read from the old.
        let read_elsewhere =
            seen.sources.iter().any(|source| !write.natural.contains(source) && !write.pending.contains(source));
        let just_changed = || {
            self.between(writer.start + SPREAD * -1, writer.end).filter(|_| read_elsewhere).find_map(|(_, incident)| {
                if let Incident::RingChange(node, _) = incident { Some(Cause::RingDisagreement(node)) } else { None }
            })
        };

        (self.reason_for_loss(writer, written, reader.end))
            .or_else(|| writer.forgiven.then_some(Cause::Downgraded))
            .or_else(just_changed)
            .or_else(|| self.ghost(writer, write).or(self.ghost(reader, read)))
            .or_else(|| self.unheard_change(writer.start, reader.end))
            .unwrap_or(self.no_excuse())
    }
}
