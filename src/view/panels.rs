//! The tabbed panels. Only one that is shown is worked out.

use std::rc::Rc;

use super::beliefs::Beliefs;
use super::chronicle::History;
use super::commands::Sample;
use super::handoff::Handoff;
use super::intent::{Control, Intent, Tab};
use super::latency::Latency;
use super::levels::{Levels, Placement};
use super::ownership::Ownership;
use super::page::Views;
use super::player::Player;
use super::sequence::Sequence;
use super::statements::Statements;
use super::trees::Trees;
use super::versions::Versions;
use crate::model::Consistency;

/// Seconds on screen for which a panel other than the request's is left as it is, unless the visitor does something.
const SHELF_LIFE: f32 = 0.35;

#[derive(Clone, Debug, PartialEq)]
pub struct Tabs {
    pub tabbed: bool,
    pub enlarged: bool,
    pub tab: Tab,
    pub panel: Panel,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Panel {
    /// Why there is nothing to show, and a way to change that.
    Empty(String, Option<Control>),
    Request(Sequence),
    Replicas(Versions),
    Levels(Levels),
    Gossip(Beliefs),
    Ownership(Ownership),
    Hints(Handoff),
    /// With the way to start a repair.
    Repair(Trees, Option<Control>),
    Clients(Statements),
    Latency(Latency),
    History(History),
}

/// The panels last worked out, and for how much longer they will do.
#[derive(Clone, Debug, Default)]
pub struct Shown {
    panels: Vec<Rc<Tabs>>,
    pub fresh_for: f32,
    /// The number of the console's next statement then.
    pub exchanges: u32,
}

impl Player {
    pub(super) fn panels(&mut self, views: &Views) -> Vec<Rc<Tabs>> {
        let (old, mut panels) = (std::mem::take(&mut self.shown.panels), Vec::new());
        let is_fresh = self.playing && self.shown.fresh_for > 0.0;
        for tab in if views.full { vec![self.tab] } else { views.panels.clone() } {
            let kept = old.iter().find(|old| old.tab == tab && is_fresh && tab != Tab::Request).cloned();
            let (tabbed, enlarged) = (views.full, self.choices.enlarged);
            panels.push(kept.unwrap_or_else(|| Rc::new(Tabs { tabbed, enlarged, tab, panel: self.panel(tab) })));
        }
        self.shown = Shown {
            panels: panels.clone(),
            exchanges: self.run.transcript.next_number(),
            fresh_for: if is_fresh { self.shown.fresh_for } else { SHELF_LIFE },
        };
        panels
    }

    fn levels_of(&self, chosen: [Option<Consistency>; 2]) -> Levels {
        let (world, settings) = (self.world(), self.session().shell().settings(self.world()));
        let pinned = settings.via.and_then(|node| Some(&world.machine(node)?.location.datacenter));
        let home = pinned.or(world.home_of(settings)).cloned().unwrap_or_else(|| "".into());
        // No write is at SERIAL and no read at ANY, whatever the client is set to.
        let write = if self.level().is_serial() { Consistency::Quorum } else { self.level() };
        let read = if self.level() == Consistency::Any { Consistency::One } else { self.level() };
        Placement::of(world, &self.focus, home).levels([chosen[0].unwrap_or(write), chosen[1].unwrap_or(read)])
    }

    pub(super) fn panel(&mut self, tab: Tab) -> Panel {
        let (world, history) = (self.run.session.world(), self.run.session.history());
        let empty = |hint: &str, offer| Panel::Empty(hint.into(), offer);
        let (table, selected) = (self.focus.table.as_ref(), self.focus.node.filter(|&node| world.node(node).is_some()));
        match tab {
            Tab::Request => match &self.trace {
                Some(trace) => Panel::Request(Sequence::of(trace, world.time())),
                None => empty(
                    t!("Write or read a key, and each message of the request will be drawn here."),
                    self.sample(Sample::Write).ok().map(|_| Control::new(t!("Follow a write"), Intent::Write)),
                ),
            },
            Tab::Replicas => {
                let levels = self.levels_of([None; 2]);
                Versions::of(world, &self.focus, &levels, &mut self.remains)
                    .map_or_else(|error| empty(&error.message, None), Panel::Replicas)
            }
            Tab::Levels => match self.focus.require_table() {
                Ok(_) => Panel::Levels(self.levels_of(self.choices.levels)),
                Err(error) => empty(&error.message, None),
            },
            Tab::Gossip => {
                let beliefs = self.samples.beliefs(world, self.focus.node);
                beliefs.map_or_else(|| empty(t!("There are no nodes."), None), Panel::Gossip)
            }
            Tab::Ownership => Panel::Ownership(Ownership::of(world, &self.focus, &mut self.stage.shares)),
            Tab::Hints => Handoff::of(world, &mut self.remains).map_or_else(
                || {
                    let offer = selected.map(|node| Control::run(t!("Stop {node}", node), format!("stop {node}")));
                    empty(t!("No hints are kept. A coordinator stores one when a replica misses a write."), offer)
                },
                Panel::Hints,
            ),
            Tab::Repair => {
                let repair = |node| Control::run(t!("Repair {node}", node), format!("nodetool -h {node} repair"));
                let (trees, offer) = (
                    self.run.chronicle.comparisons.trees(world, self.choices.comparison),
                    table.and(selected).map(repair),
                );
                if trees.comparisons.is_empty() { empty(&trees.lead, offer) } else { Panel::Repair(trees, offer) }
            }
            Tab::Clients => {
                let key = self.focus.decorated(world).ok().map(|key| key.token);
                Panel::Clients(Statements::of(history, &self.run.chronicle, self.choices.filter, key, world))
            }
            Tab::Latency => Latency::of(history, &self.run.chronicle, world.time()).map_or_else(
                || {
                    let traffic = |table| format!("traffic {} rate=5", crate::sim::literal::name_of(table));
                    let offer = table.map(|table| Control::run(t!("Send some traffic"), traffic(table)));
                    empty(t!("No statement has ended in the last minute."), offer)
                },
                Panel::Latency,
            ),
            Tab::History => {
                Panel::History(self.run.chronicle.history(world.time(), t!("Choose an event to go to it.").into()))
            }
        }
    }
}
