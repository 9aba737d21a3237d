//! The one sentence under the stage: what is happening, or else something to try.

use super::intent::{Control, Intent};
use super::page::Views;
use super::trace::Trace;
use super::words::{clipped, count, duration, nodes};
use crate::model::{ErrorKind, NodeId};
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
                Caption::offering(format!("Cassandra refuses: {reason}"), "Force it", Intent::Run(forced))
            }
            None if &*record.input == "add" && message.contains("strict consistency") => Caption::offering(
                "Cassandra refuses: a new node must stream from the replicas that it relieves, and one of those is down.",
                "Force it",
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
                "This is the past. Play to watch it again, or act to take the run another way.",
                "Back to now",
                Intent::Seek(session.frontier()),
            );
        } else if let Some(caption) = absence(world) {
            return caption;
        } else if !world.network().cuts().is_empty() {
            return Caption::offering(
                "The network is cut. Each side can serve only the requests that its own replicas suffice for.",
                "Heal",
                Intent::Run("heal".into()),
            );
        }
        let done =
            |test: &dyn Fn(&Action) -> bool| session.log().iter().rev().take(500).any(|entry| test(&entry.action));
        let victim = world.nodes().last().map(|node| node.id());
        let live = format!("A live cluster of {}, gossiping once a second.", count(world.machines().count(), "node"));
        if views.has_ring() && !done(&|action| matches!(action, Action::Add(_))) {
            Caption::offering(
                format!("{live} Add one more, and see which ranges have to move."),
                "Try it",
                Intent::AddNode,
            )
        } else if !views.full {
            live.into()
        } else if has_key && !done(&|action| matches!(action, Action::Cql { text, .. } if text.starts_with("SELECT"))) {
            Caption::offering(
                "Read the marked key. Time slows down, so that you can follow each message.",
                "Try it",
                Intent::Read,
            )
        } else if let Some(victim) = victim.filter(|_| !done(&|action| matches!(action, Action::Halt(..)))) {
            Caption::offering(
                format!("Crash {victim}, and see how long the others take to notice."),
                "Try it",
                Intent::Run(format!("crash {victim}")),
            )
        } else if has_key && !done(&|action| matches!(action, Action::Admin(_, Admin::Repair(_)))) {
            "Select a node to look inside it, or open one of its SSTables. The Faults menu has more ways to break things.".to_string().into()
        } else {
            "Type CQL or nodetool commands in the console, or drag the timeline to go back.".to_string().into()
        }
    }

    /// The followed request's present step, or how it ended.
    pub(super) fn of_request(trace: &Trace) -> Caption {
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
                    format!("The client sends the statement to {coordinator}, which will coordinate it.")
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
            Caption::offering("No node is running.", "Bring them back", Intent::Run("start all".into()))
        }
        0 => {
            let text = format!(
                "Every node now believes that {absent} is down. It keeps its ranges until it comes back or is removed."
            );
            Caption::offering(text, "Bring it back", Intent::Run(format!("start {absent}")))
        }
        some => {
            let verb = if some == 1 { "believes" } else { "believe" };
            format!("{absent} is silent, but {} still {verb} that it is up. Suspicion, φ, grows with every missing heartbeat.", nodes(&believers)).into()
        }
    })
}

fn needs(plan: &ReplicaPlan) -> String {
    format!("{} needs {} of {}", plan.consistency, plan.required, plan.natural.len() + plan.pending.len())
}

fn progress(coordinator: NodeId, event: &NodeEvent) -> Option<String> {
    Some(match event {
        NodeEvent::Writing { plan, .. } => {
            format!(
                "{coordinator} sends the write to every replica that it believes is up: {}. {}.",
                nodes(&plan.live),
                needs(plan)
            )
        }
        NodeEvent::Reading { plan, .. } => {
            format!("{}, so {coordinator} asks only {}.", needs(plan), nodes(&plan.contacted))
        }
        NodeEvent::Speculated { replica } => {
            format!("A replica is slow to answer, so {coordinator} asks {replica} as well.")
        }
        NodeEvent::DigestMismatch => format!("The replicas disagree, so {coordinator} asks each of them for its data."),
        NodeEvent::ReadRepair { replica, .. } => {
            format!("The newest timestamp wins. {coordinator} repairs {replica} before it answers.")
        }
        NodeEvent::Paxos { step, .. } => format!("{coordinator} {}", paxos_purpose(*step)),
        NodeEvent::Unavailable(plan) => {
            format!("{}, and {coordinator} believes that too few are up. It sends nothing.", needs(plan))
        }
        _ => return None,
    })
}

fn paxos_purpose(step: PaxosStep) -> &'static str {
    match step {
        PaxosStep::Prepare => "begins Paxos: it asks the replicas to promise to ignore any older ballot.",
        PaxosStep::Preempted => "finds that a replica has promised a newer ballot. It backs off, and will try again.",
        PaxosStep::FinishOther => "finds a proposal that another coordinator left unfinished, and finishes it first.",
        PaxosStep::CatchUp => "sends the latest commit to the replicas that lack it.",
        PaxosStep::Read => "has a quorum of promises, and reads the row to test the condition.",
        PaxosStep::Propose => "finds that the condition holds, and proposes the write.",
        PaxosStep::ProposeEmpty => {
            "has nothing to write. It proposes that, so that no half-accepted proposal can surface later."
        }
        PaxosStep::Commit => "has a quorum that accepted, and commits the write.",
    }
}

fn ending(trace: &Trace, coordinator: NodeId, outcome: &Outcome, took: &str) -> String {
    let level = trace.consistency;
    let involved = |pick: &dyn Fn(&NodeEvent) -> Option<NodeId>| {
        let mut found: Vec<NodeId> = trace.events().filter_map(|(_, event)| pick(event)).collect();
        found.dedup();
        found
    };
    let hinted = involved(&|event| if let NodeEvent::HintStored { target, .. } = event { Some(*target) } else { None });
    let repaired =
        involved(&|event| if let NodeEvent::ReadRepair { replica, .. } = event { Some(*replica) } else { None });
    let rounds = trace.events().filter(|(_, event)| matches!(event, NodeEvent::Paxos { .. })).count();
    let sequel = match (&hinted[..], &repaired[..]) {
        ([], []) => String::new(),
        ([], repaired) => format!(" It found {} out of date, and repaired it.", nodes(repaired)),
        (hinted, _) => format!(" {coordinator} keeps a hint for {}.", nodes(hinted)),
    };
    match (&outcome.result, trace.plan()) {
        (Err(error), _) => match error.kind {
            ErrorKind::Unavailable(short) => {
                format!(
                    "Unavailable: {level} needs {} replicas, and {coordinator} believes in only {}. Nothing was sent.",
                    short.required, short.got
                )
            }
            ErrorKind::WriteTimeout(short, _) => {
                format!(
                    "Timeout: {} of {} replicas answered. The write is not undone, and may still be read.{sequel}",
                    short.got, short.required
                )
            }
            ErrorKind::ReadTimeout(short) => format!(
                "Timeout: {} of the {} replicas that {level} needs answered in time.",
                short.got, short.required
            ),
            _ => clipped(&error.message, 170),
        },
        (Ok(_), _) if rounds > 0 => format!("Paxos settled it in {} and {took}.{sequel}", count(rounds, "step")),
        (Ok(Product::Rows(rows)), Some(plan)) => {
            format!("The client has {} after {took}: {}.{sequel}", count(rows.rows.len(), "row"), needs(plan))
        }
        (Ok(_), Some(plan)) => {
            format!("The write is acknowledged after {took}: {}, and waits for no more.{sequel}", needs(plan))
        }
        (Ok(_), None) => format!("{coordinator} answered after {took}."),
    }
}
