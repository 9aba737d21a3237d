//! The followed request as a sequence diagram: a row for each moment at which one party did or received something.

use super::trace::Trace;
use super::words::{self, Tone, clipped, count, duration, party};
use crate::model::{NodeId, Time};
use crate::node::{NodeEvent, PaxosStep};
use crate::sim::{Event, Hop, Outcome, Party, Product};

/// More lanes than this would not be legible; the rest share the last.
const MAX_LANES: usize = 9;

#[derive(Clone, Debug, PartialEq)]
pub struct Sequence {
    pub statement: String,
    pub outcome: String,
    pub tone: Tone,
    pub lanes: Vec<Party>,
    pub steps: Vec<Step>,
    pub arrows: Vec<Arrow>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Since the statement began.
    pub time: String,
    pub text: String,
    pub tone: Tone,
}

/// Between two places, each a lane and a row. One still in flight ends part of the way.
#[derive(Clone, Debug, PartialEq)]
pub struct Arrow {
    pub from: (f32, f32),
    pub to: (f32, f32),
    pub owner: Party,
    pub reply: bool,
    pub lost: bool,
}

type Moment = (Time, Party);

/// Who a fact is about.
fn actor(event: &Event) -> Party {
    match event {
        Event::Node(node, _) => Party::Node(*node),
        Event::Sent(hop) => hop.from,
        Event::Lost(hop) => hop.to,
        _ => Party::Client,
    }
}

impl Sequence {
    pub fn of(trace: &Trace, now: Time) -> Sequence {
        let mut lanes = vec![Party::Client];
        let mut moments: Vec<Moment> = Vec::new();
        let arrivals = trace.hops().map(|(hop, _)| (hop.arrives, hop.to));
        for moment in arrivals.chain(trace.facts.iter().map(|fact| (fact.time, actor(&fact.event)))) {
            if !lanes.contains(&moment.1) && lanes.len() < MAX_LANES {
                lanes.push(moment.1);
            }
            if moment.0 <= now && !moments.contains(&moment) {
                moments.insert(moments.partition_point(|other| other.0 <= moment.0), moment);
            }
        }
        let place = |moment: Moment| {
            let lane = lanes.iter().position(|&lane| lane == moment.1).unwrap_or(lanes.len() - 1);
            (lane as f32, moments.iter().position(|&other| other == moment).unwrap_or(moments.len()) as f32)
        };
        let sendings = trace.facts.iter().filter(|fact| matches!(fact.event, Event::Sent(_)));
        let arrows = sendings.zip(trace.hops()).map(|(fact, (hop, lost))| {
            let (from, end, share) = (place((fact.time, hop.from)), place((hop.arrives, hop.to)), hop.progress(now));
            let to = (from.0 + (end.0 - from.0) * share, from.1 + (end.1 - from.1) * share);
            Arrow { from, to, owner: hop.owner(), reply: hop.is_reply(), lost }
        });
        let (outcome, tone) = match trace.outcome() {
            None => (trace.consistency.to_string(), Tone::Plain),
            Some((time, Outcome { result: Ok(_), .. })) => {
                (format!("{} · {}", trace.consistency, duration(time - trace.started)), Tone::Good)
            }
            Some((_, Outcome { result: Err(error), .. })) => (error.kind.name().into(), Tone::Bad),
        };
        let (arrows, steps) = (arrows.collect(), moments.iter().map(|&moment| step(trace, moment)).collect());
        Sequence { statement: clipped(&trace.text, 200), outcome, tone, lanes, steps, arrows }
    }
}

fn step(trace: &Trace, (time, who): Moment) -> Step {
    let arrival = trace.hops().find(|(hop, _)| (hop.arrives, hop.to) == (time, who));
    let here = trace.facts.iter().filter(|fact| (fact.time, actor(&fact.event)) == (time, who));
    let mut phrases: Vec<(String, Tone)> = here.filter_map(|fact| phrase(&fact.event)).collect();
    phrases.dedup();
    if phrases.is_empty() {
        phrases.push(
            arrival.map_or_else(|| (format!("{} stops waiting", party(who)), Tone::Warning), |(hop, _)| arrived(hop)),
        );
    }
    let since = time - trace.started;
    Step {
        time: if since.0 < 10_000 { format!("{:.2} ms", since.as_seconds() * 1e3) } else { duration(since) },
        tone: phrases.iter().map(|(_, tone)| *tone).max().unwrap_or_default(),
        text: phrases.into_iter().map(|(text, _)| text).collect::<Vec<_>>().join("; "),
    }
}

/// An arrival that led to no fact.
fn arrived(hop: &Hop) -> (String, Tone) {
    let text = match hop.verb {
        Some(verb) if verb.is_reply() => format!("{} replies", party(hop.from)),
        Some(verb) => format!("{} gets {}", party(hop.to), verb.name()),
        None if hop.to == Party::Client => "the client gets an answer".into(),
        None => format!("{} coordinates", party(hop.to)),
    };
    (text, Tone::Quiet)
}

fn phrase(event: &Event) -> Option<(String, Tone)> {
    Some(match event {
        Event::Node(node, event) => return node_phrase(*node, event),
        Event::Sent(Hop { from: Party::Client, to, .. }) => (format!("the client asks {}", party(*to)), Tone::Plain),
        Event::Lost(hop) => (format!("nothing reaches {}", party(hop.to)), Tone::Bad),
        Event::Retried { consistency } => (format!("the driver retries at {consistency}"), Tone::Warning),
        Event::Finished(outcome) => match &outcome.result {
            Ok(Product::Rows(rows)) => (format!("the client gets {}", count(rows.rows.len(), "row")), Tone::Good),
            Ok(_) => ("the client is told it succeeded".into(), Tone::Good),
            Err(error) => (format!("the client gets {}", error.kind.name()), Tone::Bad),
        },
        _ => return None,
    })
}

fn node_phrase(node: NodeId, event: &NodeEvent) -> Option<(String, Tone)> {
    let plain = match event {
        NodeEvent::Writing { plan, .. } => format!("{node} sends it to {}", words::nodes(&plan.live)),
        NodeEvent::Reading { plan, .. } if plan.contacted[..] == [node] => format!("{node} need ask only itself"),
        NodeEvent::Reading { plan, .. } => format!("{node} asks {}", words::nodes(&plan.contacted)),
        NodeEvent::Applied(_) => format!("{node}: commit log, then memtable"),
        NodeEvent::Read { digest: true, .. } => format!("{node} reads, and returns a digest"),
        NodeEvent::Read { read, .. } => format!("{node} reads, and returns {}", count(read.live_rows as usize, "row")),
        NodeEvent::Counted { from, got, required } if got > required => {
            return Some((format!("{from} replies too, after enough"), Tone::Quiet));
        }
        NodeEvent::Counted { from, got, required } => format!("{from} replies: {got} of {required}"),
        NodeEvent::Paxos { step, .. } => format!("Paxos {}", paxos_step(*step)),
        _ => return trouble(node, event),
    };
    Some((plain, Tone::Plain))
}

fn paxos_step(step: PaxosStep) -> &'static str {
    match step {
        PaxosStep::Prepare => "prepare",
        PaxosStep::Preempted => "preempted by a higher ballot",
        PaxosStep::FinishOther => "finishes another's proposal",
        PaxosStep::CatchUp => "catches replicas up",
        PaxosStep::Read => "read",
        PaxosStep::Propose => "propose",
        PaxosStep::ProposeEmpty => "proposes no change",
        PaxosStep::Commit => "commit",
    }
}

fn trouble(node: NodeId, event: &NodeEvent) -> Option<(String, Tone)> {
    let warning = match event {
        NodeEvent::Unavailable(plan) => {
            return Some((format!("{node} sees {} alive, needs {}", plan.live.len(), plan.required), Tone::Bad));
        }
        NodeEvent::Failed(reason) => return Some((format!("{node} fails: {reason}"), Tone::Bad)),
        NodeEvent::Speculated { replica } => format!("{node} speculates: asks {replica} too"),
        NodeEvent::DigestMismatch => "digests differ".into(),
        NodeEvent::ReadRepair { replica, .. } => format!("repairs {replica}"),
        NodeEvent::HintStored { target, .. } => format!("{node} stores a hint for {target}"),
        NodeEvent::HintSkipped { target, .. } => format!("no hint for {target}"),
        _ => return None,
    };
    Some((warning, Tone::Warning))
}
