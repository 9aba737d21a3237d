//! The selected node, seen from inside.

use super::anatomy::{Anatomy, Contents, Lens};
use super::intent::{Menu, MenuId};
use super::motion::Mark;
use super::player::Player;
use super::status::State;
use crate::model::{NodeId, Table};
use crate::sim::Machine;

#[derive(Clone, Debug, PartialEq)]
pub struct Inspector {
    pub node: NodeId,
    pub summary: String,
    pub running: bool,
    pub menu: Menu,
    pub inside: Inside,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Inside {
    Anatomy(Anatomy),
    Contents(Contents),
    Nothing(&'static str),
}

impl Player {
    pub(super) fn inspector(&self) -> Option<Inspector> {
        let machine = self.world().machine(self.focus.node?)?;
        let table = self.focus.table.as_ref();
        let name = table.map_or(String::new(), |table| format!(" · {}.{}", table.keyspace, table.name));
        Some(Inspector {
            node: machine.id,
            summary: format!("{} · {}{name}", State::of(machine, self.world()).name(), machine.location.rack),
            running: machine.node().is_some(),
            menu: self.menu(MenuId::Node, t!("More")),
            inside: match table {
                Some(table) => self.inside(machine, table),
                None => {
                    Inside::Nothing(t!("Create a table, and its commit log, memtable and SSTables will show here."))
                }
            },
        })
    }

    fn inside(&self, machine: &Machine, table: &Table) -> Inside {
        let key = self.focus.decorated(self.world()).ok();
        let written = self.stage.marks.fading.iter().filter_map(|(_, mark)| match mark {
            Mark::Wrote(node, mutation) if *node == machine.id && mutation.table == table.id => {
                Some(&mutation.update.key)
            }
            _ => None,
        });
        let lens = Lens {
            table,
            key: key.as_ref(),
            now: self.world().now_on(machine.id).wall.second(),
            partitioner: self.world().ring().partitioner(),
            events: self.stage.marks.storage(machine.id).collect(),
            written: written.collect(),
            probes: self.recent_request().and_then(|trace| trace.probes(machine.id)),
        };
        let files = match (machine.node(), machine.drive()) {
            (Some(node), _) => node.store().table(table.id).map_or_else(Vec::new, |held| held.sstables().to_vec()),
            (_, drive) => drive.map_or_else(Vec::new, |drive| drive.disk.sstables(table.id)),
        };
        match (files.iter().find(|file| Some(file.generation) == self.focus.file), machine.node()) {
            (Some(file), _) => Inside::Contents(lens.open(file)),
            (None, Some(node)) => Inside::Anatomy(lens.running(node.store())),
            (None, None) => {
                let rule =
                    t!("Only the disk is left. On starting, the node replays its commit log to get back its memtable.")
                        .into();
                Inside::Anatomy(Anatomy { rule, ..lens.stopped(&files) })
            }
        }
    }
}
