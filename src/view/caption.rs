//! The one sentence under the stage: what is happening, or else something to try.

use super::intent::{Control, Intent};
use super::page::Views;
use super::trace::Trace;
use super::words::{clipped, duration, nodes, sentences};
use crate::model::{ErrorKind, NodeId, sorted_set};
use crate::node::{Admin, NodeEvent, PaxosStep, ReplicaPlan};
use crate::session::Session;
use crate::shell::Record;
use crate::sim::{Action, Outcome, Product, World};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caption {
    pub text: String,
    pub offer: Option<Control>,
}

impl From<String> for Caption {
    fn from(text: String) -> Caption {
        Caption { text, offer: None }
    }
}

impl Caption {
    pub(super) fn offering(text: impl Into<String>, label: &str, intent: Intent) -> Caption {
        Caption { text: text.into(), offer: Some(Control::new(label, intent)) }
    }

    /// Why a command failed, with the way round it where Cassandra has one.
    pub(super) fn of_failure(record: &Record) -> Option<Caption> {
        let message = &record.error.as_ref()?.message;
        Some(match message.split_once(" Perform a forceful decommission") {
            Some((reason, _)) => {
                let forced = format!("{} --force", record.input.trim_end_matches(';'));
                Caption::offering(t!("Cassandra refuses: {reason}", reason), t!("Force it"), Intent::Run(forced))
            }
            None if &*record.input == "add" && message.contains("strict consistency") => Caption::offering(
                t!(
                    "Cassandra refuses: a new node must stream from the replicas that it relieves, and one of those is down."
                ),
                t!("Force it"),
                Intent::Run("add consistent=false".into()),
            ),
            None => clipped(message, 170).into(),
        })
    }

    /// What the state of the cluster has to say when there is no news.
    pub(super) fn of_state(session: &Session, views: &Views, has_key: bool) -> Caption {
        let world = session.world();
        if session.is_in_the_past() {
            return Caption::offering(
                t!("This is the past. Play to watch it again, or act to take the run another way."),
                t!("Back to now"),
                Intent::Seek(session.frontier()),
            );
        } else if let Some(caption) = absence(world) {
            return caption;
        } else if !world.network().cuts().is_empty() {
            return Caption::offering(
                t!("The network is cut. Each side can serve only the requests that its own replicas suffice for."),
                t!("Heal"),
                Intent::Run("heal".into()),
            );
        }
        let done =
            |test: &dyn Fn(&Action) -> bool| session.log().iter().rev().take(500).any(|entry| test(&entry.action));
        let victim = world.nodes().last().map(|node| node.id());
        let live = t!(
            "A live cluster of {nodes}, gossiping once a second.",
            nodes = plural!("{n} node", "{n} nodes", n = world.machines().count())
        );
        if views.has_ring() && !done(&|action| matches!(action, Action::Add(_))) {
            Caption::offering(
                t!("{live} Add one more, and see which ranges have to move.", live),
                t!("Try it"),
                Intent::AddNode,
            )
        } else if !views.full {
            live.into()
        } else if has_key && !done(&|action| matches!(action, Action::Cql { text, .. } if text.starts_with("SELECT"))) {
            Caption::offering(
                t!("Read the marked key. Time slows down, so that you can follow each message."),
                t!("Try it"),
                Intent::Read,
            )
        } else if let Some(victim) = victim.filter(|_| !done(&|action| matches!(action, Action::Halt(..)))) {
            Caption::offering(
                t!("Crash {victim}, and see how long the others take to notice.", victim),
                t!("Try it"),
                Intent::Run(format!("crash {victim}")),
            )
        } else if has_key && !done(&|action| matches!(action, Action::Admin(_, Admin::Repair(_)))) {
            t!("Select a node to look inside it, or open one of its SSTables. The Faults menu has more ways to break things.").to_string().into()
        } else {
            t!("Type CQL or nodetool commands in the console, or drag the timeline to go back.").to_string().into()
        }
    }

    /// The followed request's present step, or how it ended.
    pub(super) fn of_request(trace: &Trace) -> Caption {
        let offer = trace.outcome().map(|_| Control::new(t!("Why?"), Intent::Why(Some(trace.ticket))));
        Caption { offer, ..Caption::of_step(trace) }
    }

    fn of_step(trace: &Trace) -> Caption {
        let Some(coordinator) = trace.coordinator() else { return Caption::default() };
        let is_paxos = trace.events().any(|(_, event)| matches!(event, NodeEvent::Paxos { .. }));
        match trace.outcome() {
            Some((time, outcome)) => ending(trace, coordinator, outcome, &duration(time - trace.started)),
            None => trace
                .events()
                .rev()
                .filter(|(_, event)| {
                    !is_paxos || !matches!(event, NodeEvent::Reading { .. } | NodeEvent::Writing { .. })
                })
                .find_map(|(_, event)| progress(coordinator, event))
                .unwrap_or_else(|| {
                    t!("The client sends the statement to {coordinator}, which will coordinate it.", coordinator)
                }),
        }
        .into()
    }
}

fn absence(world: &World) -> Option<Caption> {
    let absent = world.machines().filter(|machine| machine.node().is_none() && machine.has_joined());
    let absent = absent.max_by_key(|machine| machine.halted().map(|(_, since)| since))?.id;
    let believers: Vec<NodeId> =
        world.nodes().filter(|node| node.gossiper().is_alive(absent)).map(|node| node.id()).collect();
    Some(match believers.len() {
        _ if world.nodes().next().is_none() => {
            Caption::offering(t!("No node is running."), t!("Bring them back"), Intent::Run("start all".into()))
        }
        0 => {
            let text = t!("Every node now believes that {absent} is down. It keeps its ranges until it comes back or is removed.", absent);
            Caption::offering(text, t!("Bring it back"), Intent::Run(format!("start {absent}")))
        }
        n => plural!(
            "{absent} is silent, but {nodes} still believes that it is up. Suspicion, φ, grows with every missing heartbeat.",
            "{absent} is silent, but {nodes} still believe that it is up. Suspicion, φ, grows with every missing heartbeat.",
            n, absent, nodes = nodes(&believers)
        ).into(),
    })
}

fn needs(plan: &ReplicaPlan) -> String {
    if plan.consistency.is_local() {
        return t!(
            "{level} needs {required} in the local datacenter",
            level = plan.consistency,
            required = plan.required
        );
    }
    t!(
        "{consistency} needs {required} of {number}",
        consistency = plan.consistency,
        required = plan.required,
        number = plan.natural.len() + plan.pending.len()
    )
}

fn progress(coordinator: NodeId, event: &NodeEvent) -> Option<String> {
    Some(match event {
        NodeEvent::Writing { plan, .. } => {
            t!(
                "{coordinator} sends the write to every replica that it believes is up: {nodes}. {needs}.",
                coordinator,
                nodes = nodes(&plan.live),
                needs = needs(plan)
            )
        }
        NodeEvent::Reading { plan, .. } => {
            t!(
                "{needs}, so {coordinator} asks only {nodes}.",
                needs = needs(plan),
                coordinator,
                nodes = nodes(&plan.contacted)
            )
        }
        NodeEvent::Speculated { replica } => {
            t!("A replica is slow to answer, so {coordinator} asks {replica} as well.", coordinator, replica)
        }
        NodeEvent::DigestMismatch => {
            t!("The replicas disagree, so {coordinator} asks each of them for its data.", coordinator)
        }
        NodeEvent::ReadRepair { replica } => {
            t!("The newest timestamp wins. {coordinator} repairs {replica} before it answers.", coordinator, replica)
        }
        NodeEvent::Paxos { step, .. } => paxos_purpose(coordinator, *step),
        NodeEvent::Unavailable(plan) => {
            t!(
                "{needs}, and {coordinator} believes that too few are up. It sends nothing.",
                needs = needs(plan),
                coordinator
            )
        }
        _ => return None,
    })
}

fn paxos_purpose(coordinator: NodeId, step: PaxosStep) -> String {
    match step {
        PaxosStep::Prepare => {
            t!("{coordinator} begins Paxos: it asks the replicas to promise to ignore any older ballot.", coordinator)
        }
        PaxosStep::Preempted => t!(
            "{coordinator} finds that a replica has promised a newer ballot. It backs off, and will try again.",
            coordinator
        ),
        PaxosStep::FinishOther => t!(
            "{coordinator} finds a proposal that another coordinator left unfinished, and finishes it first.",
            coordinator
        ),
        PaxosStep::CatchUp => t!("{coordinator} sends the latest commit to the replicas that lack it.", coordinator),
        PaxosStep::Read => {
            t!("{coordinator} has a quorum of promises, and reads the row to test the condition.", coordinator)
        }
        PaxosStep::Propose => t!("{coordinator} finds that the condition holds, and proposes the write.", coordinator),
        PaxosStep::ProposeEmpty => {
            t!(
                "{coordinator} has nothing to write. It proposes that, so that no half-accepted proposal can surface later.",
                coordinator
            )
        }
        PaxosStep::Commit => t!("{coordinator} has a quorum that accepted, and commits the write.", coordinator),
    }
}

fn ending(trace: &Trace, coordinator: NodeId, outcome: &Outcome, took: &str) -> String {
    let level = trace.consistency;
    let involved = |pick: &dyn Fn(&NodeEvent) -> Option<NodeId>| {
        sorted_set(trace.events().filter_map(|(_, event)| pick(event)).collect())
    };
    let hinted = involved(&|event| if let NodeEvent::HintStored { target } = event { Some(*target) } else { None });
    let repaired = involved(&|event| if let NodeEvent::ReadRepair { replica } = event { Some(*replica) } else { None });
    let rounds = trace.events().filter(|(_, event)| matches!(event, NodeEvent::Paxos { .. })).count();
    let sequel = match (&hinted[..], &repaired[..]) {
        ([], []) => String::new(),
        ([], repaired) => t!("It found {nodes} out of date, and repaired it.", nodes = nodes(repaired)),
        (hinted, _) => t!("{coordinator} keeps a hint for {nodes}.", coordinator, nodes = nodes(hinted)),
    };
    let ending = match (&outcome.result, trace.plan()) {
        (Err(error), _) => match error.kind {
            ErrorKind::Unavailable(short) => {
                t!(
                    "Unavailable: {level} needs {required} replicas, and {coordinator} believes in only {got}. Nothing was sent.",
                    level,
                    required = short.required,
                    coordinator,
                    got = short.got
                )
            }
            ErrorKind::WriteTimeout(short, _) => {
                t!(
                    "Timeout: {got} of {required} replicas answered. The write is not undone, and may still be read.",
                    got = short.got,
                    required = short.required
                )
            }
            ErrorKind::ReadTimeout(short) => t!(
                "Timeout: {got} of the {required} replicas that {level} needs answered in time.",
                got = short.got,
                required = short.required,
                level
            ),
            _ => clipped(&error.message, 170),
        },
        (Ok(_), _) if rounds > 0 => {
            t!("Paxos settled it in {steps} and {took}.", steps = plural!("{n} step", "{n} steps", n = rounds), took)
        }
        (Ok(Product::Rows(rows)), Some(plan)) => {
            t!(
                "The client has {rows} after {took}: {needs}.",
                rows = plural!("{n} row", "{n} rows", n = rows.rows.len()),
                took,
                needs = needs(plan)
            )
        }
        (Ok(_), Some(plan)) => {
            t!("The write is acknowledged after {took}: {needs}, and waits for no more.", took, needs = needs(plan))
        }
        (Ok(_), None) => t!("{coordinator} answered after {took}.", coordinator, took),
    };
    sentences([ending, sequel])
}
