//! The Hints panel: the writes that are being kept for nodes which missed them, and how long that can go on.

use super::contents::mutation_text;
use super::intent::Control;
use super::versions::Remains;
use super::words::{Tone, duration};
use crate::model::{NodeId, Span, sort_by};
use crate::node::Node;
use crate::sim::{Machine, World};

const MAX_TARGETS: usize = 6;
const MAX_HOLDERS: usize = 12;
const HINTS_LISTED: u32 = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Handoff {
    pub lead: String,
    pub targets: Vec<Owed>,
}

/// What one node is owed.
#[derive(Clone, Debug, PartialEq)]
pub struct Owed {
    pub node: NodeId,
    pub total: u32,
    /// Those with most first.
    pub holders: Vec<(NodeId, u32)>,
    pub others: usize,
    pub state: String,
    pub tone: Tone,
    /// How much of the hint window is used up, as a share and in words.
    pub window: (f32, String),
    /// The first holder's oldest hints: how old each is, and what it writes.
    pub oldest: Vec<(String, String)>,
    pub offer: Option<Control>,
}

/// As one holder sees it. Another may believe otherwise, so a sentence about belief says whose.
fn prospect(holder: &Node, target: NodeId, away: Span) -> (Tone, String) {
    let id = holder.id();
    match holder.gossiper().is_alive(target) {
        _ if !holder.config().hinted_handoff_enabled => {
            (Tone::Bad, t!("Hints are off. Only a repair will bring it what it misses.").into())
        }
        true if holder.is_handoff_paused() => (Tone::Warning, t!("Delivery is paused.").into()),
        true => (Tone::Quiet, t!("{id} believes it up, and tries delivery every ten seconds.", id)),
        false if away > holder.config().max_hint_window => {
            (Tone::Bad, t!("The window has closed. Newer writes get no hint, so it will need a repair.").into())
        }
        false => {
            (Tone::Quiet, t!("{id} has marked it down, and keeps each write that it misses until it is back.", id))
        }
    }
}

impl Owed {
    fn of(target: &Machine, mut holders: Vec<(NodeId, u32)>, world: &World, remains: &mut Remains) -> Owed {
        sort_by(&mut holders, |a, b| b.1.cmp(&a.1));
        let (id, now) = (target.id, world.now().wall.second());
        let (total, others) = (holders.iter().map(|(_, count)| count).sum(), holders.len().saturating_sub(MAX_HOLDERS));
        let (listed, (state, tone, window, oldest)) = (holders[..holders.len() - others].to_vec(), Default::default());
        let offer = target.node().is_none().then(|| Control::run(t!("Bring {id} back", id), format!("start {id}")));
        let mut owed = Owed { node: id, total, holders: listed, others, state, tone, window, oldest, offer };
        let judge = holders.iter().filter_map(|(holder, _)| world.node(*holder)).chain(world.nodes()).next();
        if let Some(judge) = judge {
            let (away, window) = (judge.absence(id, world.now_on(judge.id())), judge.config().max_hint_window);
            let text = t!("away {away} of the {window} window", away = duration(away), window = duration(window));
            let (tone, state) = prospect(judge, id, away);
            (owed.tone, owed.state, owed.window) = (tone, state, (away.0 as f32 / window.0.max(1) as f32, text));
        }
        let first = holders.first().and_then(|(holder, _)| remains.store(world.machine(*holder)?, world));
        for hint in first.map(|store| store.hint_page(id, HINTS_LISTED)).unwrap_or_default() {
            let age = t!("{time} ago", time = duration(Span::seconds((now.0 - hint.created.second().0).max(1))));
            owed.oldest.push((age, mutation_text(&hint.mutation, world)));
        }
        owed
    }
}

impl Handoff {
    /// `None` when no node is down or owed anything. A halted node's hints wait on its disk, and are counted.
    pub(super) fn of(world: &World, remains: &mut Remains) -> Option<Handoff> {
        let mut targets: Vec<(&Machine, Vec<(NodeId, u32)>)> =
            world.machines().map(|node| (node, Vec::new())).collect();
        let mut total = 0;
        for holder in world.machines() {
            let Some(store) = remains.store(holder, world) else { continue };
            for target in store.hint_targets() {
                if let Ok(place) = targets.binary_search_by_key(&target, |(machine, _)| machine.id) {
                    targets[place].1.push((holder.id, store.hint_count(target)));
                    total += store.hint_count(target);
                }
            }
        }
        targets.retain(|(machine, holders)| !holders.is_empty() || machine.node().is_none());
        sort_by(&mut targets, |a, b| a.1.is_empty().cmp(&b.1.is_empty()));
        let lead = match targets.len() {
            0 => return None,
            1..=MAX_TARGETS => t!("A coordinator keeps a hint for each replica that misses a write.").into(),
            nodes => t!(
                "{total} hints are kept for {nodes} nodes. These are the first {shown}.",
                total,
                nodes,
                shown = MAX_TARGETS
            ),
        };
        let owed = |(machine, holders)| Owed::of(machine, holders, world, remains);
        Some(Handoff { lead, targets: targets.into_iter().take(MAX_TARGETS).map(owed).collect() })
    }
}
