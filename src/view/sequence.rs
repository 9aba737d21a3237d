//! The followed request as a sequence diagram: a row for each moment at which one party did or received something.

use super::trace::Trace;
use super::words::{self, Tone, clipped, duration, party};
use crate::model::{NodeId, Time};
use crate::node::{NodeEvent, PaxosStep, Verb};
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
    /// It names the phase that the next rows belong to.
    pub heading: bool,
    /// The message that arrived then.
    pub hop: Option<Hop>,
}

/// Between two places, each a lane and a row. One still in flight ends part of the way.
#[derive(Clone, Debug, PartialEq)]
pub struct Arrow {
    pub from: (f32, f32),
    pub to: (f32, f32),
    pub owner: Party,
    pub reply: bool,
    pub lost: bool,
    pub hop: Hop,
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
        let (mut steps, mut rows, mut round) = (Vec::new(), Vec::new(), 0);
        for &moment in &moments {
            let (events, first) = (Vec::from_iter(events_at(trace, moment)), steps.len());
            let (start, heading) = phase(trace, &events, &mut round).unzip();
            // The reply that ends one phase stays in it, though the next begins in the same instant.
            let ending = start.filter(|start| events[..*start].iter().any(|event| phrase(event).is_some()));
            steps.extend(ending.map(|start| step(trace, moment, &events[..start])));
            steps.extend(heading.map(|text| Step {
                time: String::new(),
                text,
                tone: Tone::Plain,
                heading: true,
                hop: None,
            }));
            rows.push([if ending.is_some() { first } else { steps.len() }, steps.len()]);
            steps.push(step(trace, moment, &events[ending.unwrap_or(0)..]));
        }
        // Where a message arrives (0) or departs (1).
        let place = |moment: Moment, end: usize| {
            let lane = lanes.iter().position(|&lane| lane == moment.1).unwrap_or(lanes.len() - 1);
            (
                lane as f32,
                moments.iter().position(|&other| other == moment).map_or(steps.len(), |index| rows[index][end]) as f32,
            )
        };
        let sendings = trace.facts.iter().filter(|fact| matches!(fact.event, Event::Sent(_)));
        let arrows = sendings.zip(trace.hops()).map(|(fact, (hop, lost))| {
            let (from, end, share) =
                (place((fact.time, hop.from), 1), place((hop.arrives, hop.to), 0), hop.progress(now));
            let to = (from.0 + (end.0 - from.0) * share, from.1 + (end.1 - from.1) * share);
            Arrow { from, to, owner: hop.owner(), reply: hop.is_reply(), lost, hop: *hop }
        });
        let (outcome, tone) = match trace.outcome() {
            None => (trace.consistency.to_string(), Tone::Plain),
            Some((time, Outcome { result: Ok(_), .. })) => {
                (format!("{} · {}", trace.consistency, duration(time - trace.started)), Tone::Good)
            }
            Some((_, Outcome { result: Err(error), .. })) => (error.kind.name().into(), Tone::Bad),
        };
        let arrows = arrows.collect();
        Sequence { statement: clipped(&trace.text, 200), outcome, tone, lanes, steps, arrows }
    }
}

fn events_at(trace: &Trace, moment: Moment) -> impl Iterator<Item = &Event> {
    trace.facts.iter().filter(move |fact| (fact.time, actor(&fact.event)) == moment).map(|fact| &fact.event)
}

/// The phase of Paxos, of a logged batch or of a read that one of these events begins, and which. It counts the rounds of Paxos.
fn phase(trace: &Trace, events: &[&Event], round: &mut u32) -> Option<(usize, String)> {
    let is_logged = || trace.hops().any(|(hop, _)| hop.verb == Some(Verb::BatchStoreReq));
    events.iter().enumerate().find_map(|(index, event)| {
        let name = match event {
            Event::Node(_, NodeEvent::Paxos { step, .. }) => {
                *round += u32::from(*step == PaxosStep::Prepare);
                return paxos_phase(*step).map(|phase| (index, t!("Paxos round {round} · {phase}", round, phase)));
            }
            Event::Sent(Hop { verb: Some(Verb::BatchStoreReq), .. }) => t!("Batch · log it on other nodes"),
            Event::Node(_, NodeEvent::Writing { .. }) if is_logged() => t!("Batch · write each partition"),
            Event::Sent(Hop { verb: Some(Verb::BatchRemoveReq), .. }) => t!("Batch · remove it from the log"),
            Event::Node(_, NodeEvent::DigestMismatch) => t!("Read repair"),
            Event::Retried { .. } => t!("Another attempt"),
            _ => return None,
        };
        Some((index, name.into()))
    })
}

fn paxos_phase(step: PaxosStep) -> Option<&'static str> {
    Some(match step {
        PaxosStep::Prepare => t!("prepare"),
        PaxosStep::Read => t!("read"),
        PaxosStep::Propose | PaxosStep::ProposeEmpty => t!("propose"),
        PaxosStep::Commit => t!("commit"),
        PaxosStep::FinishOther => t!("finish another's proposal"),
        PaxosStep::CatchUp => t!("catch up"),
        PaxosStep::Preempted => return None,
    })
}

fn step(trace: &Trace, moment @ (time, who): Moment, events: &[&Event]) -> Step {
    let arrival = trace.hops().find(|(hop, _)| (hop.arrives, hop.to) == moment);
    let mut phrases: Vec<(String, Tone)> = events.iter().copied().filter_map(phrase).collect();
    let writes = events.iter().filter(|event| matches!(event, Event::Node(_, NodeEvent::Writing { .. })));
    if let n @ 2.. = writes.count() {
        phrases = vec![(t!("{party} sends {n} partitions to their replicas", party = party(who), n), Tone::Plain)];
    }
    phrases.dedup();
    if phrases.is_empty() {
        phrases.push(
            arrival.map_or_else(
                || (t!("{party} stops waiting", party = party(who)), Tone::Warning),
                |(hop, _)| arrived(hop),
            ),
        );
    }
    let since = time - trace.started;
    Step {
        time: if since.0 < 10_000 { format!("{:.2} ms", since.as_seconds() * 1e3) } else { duration(since) },
        tone: phrases.iter().map(|(_, tone)| *tone).max().unwrap_or_default(),
        text: phrases.into_iter().map(|(text, _)| text).collect::<Vec<_>>().join("; "),
        heading: false,
        hop: arrival.map(|(hop, _)| *hop),
    }
}

/// An arrival that led to no fact.
fn arrived(hop: &Hop) -> (String, Tone) {
    let text = match hop.verb {
        Some(Verb::PaxosPrepareReq) => t!("{party} weighs the ballot", party = party(hop.to)),
        Some(Verb::PaxosPrepareRsp) => t!("{party} answers the prepare", party = party(hop.from)),
        Some(Verb::PaxosProposeReq) => t!("{party} weighs the proposal", party = party(hop.to)),
        Some(Verb::PaxosProposeRsp) => t!("{party} answers the proposal", party = party(hop.from)),
        Some(Verb::BatchStoreReq) => t!("{party} keeps a copy", party = party(hop.to)),
        Some(Verb::BatchStoreRsp) => t!("{party} says that it has a copy", party = party(hop.from)),
        Some(Verb::BatchRemoveReq) => t!("{party} drops its copy", party = party(hop.to)),
        Some(verb) if verb.is_reply() => t!("{party} replies", party = party(hop.from)),
        Some(verb) => t!("{party} gets {name}", party = party(hop.to), name = verb.name()),
        None if hop.to == Party::Client => t!("the client gets an answer").into(),
        None => t!("{party} coordinates", party = party(hop.to)),
    };
    (text, Tone::Quiet)
}

fn phrase(event: &Event) -> Option<(String, Tone)> {
    Some(match event {
        Event::Node(node, event) => return node_phrase(*node, event),
        Event::Sent(Hop { from: Party::Client, to, .. }) => {
            (t!("the client asks {party}", party = party(*to)), Tone::Plain)
        }
        Event::Lost(hop) => (t!("nothing reaches {party}", party = party(hop.to)), Tone::Bad),
        Event::Retried { consistency } => (t!("the driver retries at {consistency}", consistency), Tone::Warning),
        Event::Finished(outcome) => match &outcome.result {
            Ok(Product::Rows(rows)) => {
                (t!("the client gets {rows}", rows = plural!("{n} row", "{n} rows", n = rows.rows.len())), Tone::Good)
            }
            Ok(_) => (t!("the client is told it succeeded").into(), Tone::Good),
            Err(error) => (t!("the client gets {name}", name = error.kind.name()), Tone::Bad),
        },
        _ => return None,
    })
}

fn node_phrase(node: NodeId, event: &NodeEvent) -> Option<(String, Tone)> {
    let plain = match event {
        NodeEvent::Writing { plan, .. } => t!("{node} sends it to {nodes}", node, nodes = words::nodes(&plan.live)),
        NodeEvent::Reading { plan, .. } if plan.contacted[..] == [node] => t!("{node} need ask only itself", node),
        NodeEvent::Reading { plan, .. } => t!("{node} asks {nodes}", node, nodes = words::nodes(&plan.contacted)),
        NodeEvent::Applied(_) => t!("{node}: commit log, then memtable", node),
        NodeEvent::Read { digest: true, .. } => t!("{node} reads, and returns a digest", node),
        NodeEvent::Read { read, .. } => {
            t!("{node} reads, and returns {rows}", node, rows = plural!("{n} row", "{n} rows", n = read.live_rows))
        }
        NodeEvent::Counted { from, got, required } if got > required => {
            return Some((t!("{from} replies too, after enough", from), Tone::Quiet));
        }
        NodeEvent::Counted { from, got, required } => t!("{from} replies: {got} of {required}", from, got, required),
        NodeEvent::Paxos { step: PaxosStep::Preempted, .. } => {
            return Some((t!("a newer ballot has won; {node} backs off", node), Tone::Warning));
        }
        NodeEvent::Paxos { step, .. } => paxos_step(node, *step)?,
        _ => return trouble(node, event),
    };
    Some((plain, Tone::Plain))
}

/// The read and the commit speak for themselves.
fn paxos_step(node: NodeId, step: PaxosStep) -> Option<String> {
    Some(match step {
        PaxosStep::Prepare => t!("{node} asks for promises", node),
        PaxosStep::FinishOther => t!("{node} proposes what it found", node),
        PaxosStep::CatchUp => t!("{node} sends the last commit", node),
        PaxosStep::Propose => t!("{node} proposes the write", node),
        PaxosStep::ProposeEmpty => t!("{node} proposes no change", node),
        PaxosStep::Preempted | PaxosStep::Read | PaxosStep::Commit => return None,
    })
}

fn trouble(node: NodeId, event: &NodeEvent) -> Option<(String, Tone)> {
    let warning = match event {
        NodeEvent::Unavailable(plan) => {
            return Some((
                t!(
                    "{node} sees {number} alive, needs {required}",
                    node,
                    number = plan.live.len(),
                    required = plan.required
                ),
                Tone::Bad,
            ));
        }
        NodeEvent::Failed(reason) => return Some((t!("{node} fails: {reason}", node, reason), Tone::Bad)),
        NodeEvent::Speculated { replica } => t!("{node} speculates: asks {replica} too", node, replica),
        NodeEvent::DigestMismatch => t!("digests differ").into(),
        NodeEvent::ReadRepair { replica } => t!("repairs {replica}", replica),
        NodeEvent::HintStored { target } => t!("{node} stores a hint for {target}", node, target),
        NodeEvent::HintSkipped { target } => t!("no hint for {target}", target),
        _ => return None,
    };
    Some((warning, Tone::Warning))
}
