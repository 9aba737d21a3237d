//! What there is to say about one node: whether it runs, what it is doing, and how suspect it is.

use super::disc::Disc;
use super::focus::Focus;
use super::shape::Colour;
use super::words::percent;
use crate::gossip::RING_DELAY;
use crate::model::{NodeId, Span, Time};
use crate::node::{Activity, Node, PaxosStep, Stage};
use crate::ring::MemberState;
use crate::sim::{Halt, Machine, World};

/// Healthy nodes stay below this phi, even in a large cluster.
pub const SUSPECT: f64 = 2.5;
/// How many nodes are polled for the cluster's opinion of one.
const OBSERVERS: usize = 9;

/// One node's failure detector, on another node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Suspicion {
    pub observer: NodeId,
    pub phi: f64,
    pub threshold: f64,
    pub convicted: bool,
}

impl Suspicion {
    pub fn held_by(observer: &Node, subject: NodeId, now: Time) -> Option<Suspicion> {
        let gossiper = observer.gossiper();
        (observer.id() != subject && gossiper.states(subject).is_some()).then(|| Suspicion {
            observer: observer.id(),
            phi: gossiper.phi(subject, now),
            threshold: observer.config().phi_convict_threshold,
            convicted: !gossiper.is_alive(subject),
        })
    }

    /// By the node through whose eyes the ring is seen. The truth has no detector, so it takes the median opinion.
    pub fn shown(world: &World, subject: NodeId, seen_by: Option<NodeId>) -> Option<Suspicion> {
        let observers = world.nodes().filter(|node| seen_by.is_none_or(|chosen| chosen == node.id()));
        let mut opinions: Vec<Suspicion> = Vec::with_capacity(OBSERVERS);
        for opinion in observers.filter_map(|node| Suspicion::held_by(node, subject, world.time())).take(OBSERVERS) {
            let milder = |other: &Suspicion| (other.convicted, other.phi) <= (opinion.convicted, opinion.phi);
            opinions.insert(opinions.partition_point(milder), opinion);
        }
        opinions.get(opinions.len().saturating_sub(1) / 2).copied()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Up,
    Down,
    DownLeaving,
    Frozen,
    Joining,
    Moving,
    Leaving,
    Left,
}

impl State {
    pub fn of(machine: &Machine, world: &World) -> State {
        match (machine.node(), world.ring().member(machine.id).map(|member| member.state)) {
            (None, Some(MemberState::Leaving)) => State::DownLeaving,
            (None, _) => State::Down,
            _ if machine.frozen_until(world.time()).is_some() => State::Frozen,
            (_, Some(MemberState::Normal)) => State::Up,
            (_, Some(MemberState::Leaving)) => State::Leaving,
            (_, Some(MemberState::Moving(_))) => State::Moving,
            (_, None) if machine.has_joined() => State::Left,
            _ => State::Joining,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            State::Up => t!("up"),
            State::Down => t!("down"),
            State::DownLeaving => t!("down, leaving"),
            State::Frozen => t!("frozen"),
            State::Joining => t!("joining"),
            State::Moving => t!("moving"),
            State::Leaving => t!("leaving"),
            State::Left => t!("left"),
        }
    }
}

/// What is passing on a node, which the stage knows from recent facts.
#[derive(Default)]
pub struct Passing {
    pub flushed: bool,
    pub compacted: bool,
    /// At the followed request's coordinator: replies counted, and required.
    pub tally: Option<(u16, u16)>,
    pub paxos: Option<PaxosStep>,
    pub owns: Option<f64>,
    /// The scissors would cut it off.
    pub chosen: bool,
}

pub fn disc(machine: &Machine, world: &World, focus: &Focus, passing: &Passing) -> Disc {
    let (id, table) = (machine.id, focus.table.as_ref().map(|table| table.id));
    let store = machine.node().map(Node::store);
    let on_disk = || machine.drive().zip(table).map_or(0, |(drive, table)| drive.disk.sstables(table).len());
    let mut disc = Disc {
        running: store.is_some(),
        transient: focus.ring(world).member(id).is_none_or(|member| member.state != MemberState::Normal),
        selected: focus.node == Some(id),
        fenced: passing.chosen || is_fenced(world, id),
        fill: store.zip(table).map_or(0.0, |(store, table)| store.fill(table) as f32),
        sstables: store
            .zip(table)
            .and_then(|(store, table)| store.table(table))
            .map_or_else(on_disk, |held| held.sstables().len()),
        ..Disc::default()
    };
    let suspicion = Suspicion::shown(world, id, focus.seen_by);
    let silent = !disc.running || machine.frozen_until(world.time()).is_some();
    // A peer that has only just been heard of is not yet marked up, and is no suspect.
    let suspect = |opinion: &Suspicion| silent || opinion.phi > SUSPECT || (opinion.convicted && !disc.transient);
    (disc.status, disc.alert) =
        if let Some(opinion) = suspicion.filter(suspect).filter(|_| State::of(machine, world) != State::Left) {
            disc.dial =
                Some((if opinion.convicted { 1.0 } else { (opinion.phi / opinion.threshold) as f32 }, Colour::Danger));
            (suspected(machine, opinion), Some(Colour::Danger))
        } else if let Some(node) = machine.node() {
            disc.dial = change(node, world.time()).map(|share| (share, Colour::of(id)));
            doing(machine, node, world, passing)
        } else {
            (vec![t!("down").into()], Some(Colour::Danger))
        };
    disc
}

/// Whether a cut parts the node from at least as many nodes as stay with it.
fn is_fenced(world: &World, id: NodeId) -> bool {
    let network = world.network();
    let parted = |other: &&Machine| network.is_cut(id, other.id) || network.is_cut(other.id, id);
    !network.cuts().is_empty() && 2 * world.machines().filter(parted).count() >= world.machines().count()
}

fn suspected(machine: &Machine, Suspicion { phi, threshold, convicted, .. }: Suspicion) -> Vec<String> {
    match machine.halted() {
        Some((Halt::Stop, _)) if convicted => vec![t!("stopped").into(), t!("down").into()],
        None if convicted => vec![t!("seen down").into(), t!("suspect").into()],
        _ if convicted => vec![t!("marked down").into(), t!("down").into()],
        _ => vec![
            t!("φ {phi} of {threshold}", phi = format!("{phi:.1}"), threshold = format!("{threshold:.0}")),
            format!("φ {phi:.1}"),
        ],
    }
}

/// How much of the ring delay has passed, while the node waits it out for a change of its own.
fn change(node: &Node, now: Time) -> Option<f32> {
    node.activities().find_map(|(activity, alarm)| match activity.stage()? {
        _ if matches!(activity, Activity::Removing(..)) => None,
        Stage::Announcing => Some(1.0 - (alarm? - now).0 as f32 / RING_DELAY.0 as f32),
        Stage::Streaming => Some(1.0),
        Stage::Preparing | Stage::Finishing => None,
    })
}

fn doing(machine: &Machine, node: &Node, world: &World, passing: &Passing) -> (Vec<String>, Option<Colour>) {
    let notable = |text: &str| (vec![text.to_string()], Some(Colour::Ink));
    let busy = node.activities().find_map(|(activity, _)| match activity {
        Activity::Receiving { .. } => Some(t!("receiving")),
        Activity::Sending { .. } => Some(t!("sending")),
        Activity::Repairing => Some(t!("repairing")),
        Activity::Validating => Some(t!("hashing")),
        Activity::ShuttingDown => Some(t!("stopping")),
        _ => None,
    });
    let (store, state) = (node.store(), State::of(machine, world));
    let hints: u32 = store.hint_targets().into_iter().map(|target| store.hint_count(target)).sum();
    if let Some(step) = passing.paxos {
        notable(match step {
            PaxosStep::Prepare => t!("prepare"),
            PaxosStep::Preempted => t!("backs off"),
            PaxosStep::Read => t!("read"),
            PaxosStep::FinishOther | PaxosStep::Propose | PaxosStep::ProposeEmpty => t!("propose"),
            PaxosStep::CatchUp | PaxosStep::Commit => t!("commit"),
        })
    } else if let Some((got, required)) = passing.tally {
        let got = got.min(required);
        (
            vec![t!("{got} of {required} acks", got, required), t!("{got} of {required}", got, required)],
            Some(Colour::Ink),
        )
    } else if let Some(text) = busy.or((state != State::Up).then(|| state.name())) {
        notable(text)
    } else if passing.compacted || store.compaction().is_some() {
        notable(if passing.compacted { t!("compacted") } else { t!("compacting") })
    } else if passing.flushed || store.flush_progress().is_some() {
        notable(if passing.flushed { t!("flushed") } else { t!("flushing") })
    } else if is_fenced(world, machine.id) {
        (vec![t!("cut off").into()], Some(Colour::Danger))
    } else if world.network().slowness(machine.id) > Span::ZERO {
        (vec![t!("slow").into()], Some(Colour::Danger))
    } else if hints > 0 {
        notable(&plural!("{n} hint", "{n} hints", n = hints))
    } else if machine.skew != Span::ZERO {
        (vec![t!("wrong clock").into(), t!("clock").into()], Some(Colour::Danger))
    } else {
        (passing.owns.map(percent).map_or_else(Vec::new, |share| vec![t!("owns {share}", share), share]), None)
    }
}
