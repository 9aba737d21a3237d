//! The menus. Nearly every item is a line of script, which it shows beside its name.

use super::choices::Choice;
use super::commands::{Sample, scene};
use super::dialog::DialogId;
use super::intent::{Control, Intent, Item, Menu, MenuId};
use super::mishap::group;
use super::pace::rate_text;
use super::player::Player;
use super::words::argument;
use crate::cql::{Quoted, StringLiteral};
use crate::model::{CompactionClass, Consistency, Location, Replication, Table, sorted_set};
use crate::sim::{Machine, RetryPolicy, literal};
use crate::storage::SyncMode;

const SPEEDS: [f64; 6] = [0.001, 0.25, 1.0, 4.0, 20.0, 100.0];

fn strategies() -> [(&'static str, &'static str, CompactionClass); 4] {
    [
        (t!("Size-tiered"), "SizeTiered", CompactionClass::SizeTiered),
        (t!("Leveled"), "Leveled", CompactionClass::Leveled),
        (t!("Time-window"), "TimeWindow", CompactionClass::TimeWindow),
        (t!("Unified"), "Unified", CompactionClass::Unified),
    ]
}

fn scenes() -> [(&'static str, &'static str); 6] {
    [
        (t!("3 nodes, one token each"), "cluster nodes=3 num_tokens=1"),
        (t!("6 nodes in three racks"), "cluster nodes=6 racks=3 num_tokens=4"),
        (t!("Two datacenters"), "cluster nodes=4 dc=east num_tokens=4\ncluster nodes=4 dc=west num_tokens=4"),
        (t!("12 nodes in four racks"), "cluster nodes=12 racks=4 num_tokens=4"),
        (t!("30 nodes"), "cluster nodes=30 racks=3 num_tokens=4"),
        (t!("200 nodes"), "cluster nodes=200 racks=5 num_tokens=4"),
    ]
}

fn run(label: impl Into<String>, script: impl Into<String>) -> Item {
    Item::Action(Control::run(label, script))
}

/// Items from a table of labels and scripts. In a script, `@` stands for a name.
fn each(name: &str, items: &[(&str, &str)]) -> Vec<Item> {
    items.iter().map(|(label, script)| run(*label, script.replace('@', name))).collect()
}

impl Player {
    pub(super) fn menu(&self, id: MenuId, label: &str) -> Menu {
        let selected = self.focus.node.and_then(|node| self.world().machine(node));
        let no_table = || vec![Item::Heading(t!("There is no table yet"))];
        let items = (self.open_menu == Some(id)).then(|| match id {
            MenuId::Consistency => self.levels(),
            MenuId::Data => self.focus.table.as_ref().map_or_else(no_table, |table| self.data(table)),
            MenuId::Table => self.focus.table.as_ref().map_or_else(no_table, |table| self.settings(table)),
            MenuId::Faults => self.faults(selected),
            MenuId::Cluster => self.cluster(),
            MenuId::Node => selected.map_or_else(Vec::new, |machine| self.operations(machine)),
            MenuId::Speed => {
                let choice = |speed: f64| {
                    Item::Choice(Control::new(rate_text(speed), Intent::Speed(speed)), speed == self.pace.speed)
                };
                SPEEDS.map(choice).into()
            }
        });
        Menu { id, label: label.into(), items }
    }

    fn levels(&self) -> Vec<Item> {
        let choice = |level: Consistency| {
            Item::Choice(Control::run(level.name(), format!("CONSISTENCY {level}")), level == self.level())
        };
        let levels = Consistency::LEVELS.into_iter().filter(|level| !level.is_serial()).map(choice);
        let client = self.session().shell().settings(self.world());
        let switches = [
            (
                t!("Retry at a lower level"),
                client.retry == RetryPolicy::Downgrading,
                ["retry=downgrading", "retry=default"],
            ),
            (t!("Let the server stamp writes"), client.server_timestamps, ["timestamps=server", "timestamps=client"]),
            (t!("Send to a replica of the key"), client.token_aware, ["token_aware=true", "token_aware=false"]),
        ];
        let switches = switches.map(|(label, on, options)| {
            Item::Choice(
                Control::run(label, format!("client {} {}", argument(&client.name), options[usize::from(on)])),
                on,
            )
        });
        [Item::Heading(t!("Consistency level"))]
            .into_iter()
            .chain(levels)
            .chain([Item::Heading(t!("Driver"))])
            .chain(switches)
            .collect()
    }

    fn data(&self, table: &Table) -> Vec<Item> {
        let name = literal::name_of(table);
        let mut items = vec![Item::Heading(t!("Follow a statement"))];
        let samples = [
            (t!("Delete the key"), Sample::Delete),
            (t!("Insert it if absent, by Paxos"), Sample::Conditional),
            (t!("Send a logged batch"), Sample::Batch),
        ];
        items.extend(samples.into_iter().filter_map(|(label, sample)| Some(run(label, self.sample(sample).ok()?))));
        items.extend(self.sample(Sample::Read).map(|select| {
            run(t!("Look it up at SERIAL"), format!("CONSISTENCY SERIAL\n{select}\nCONSISTENCY {}", self.level()))
        }));
        let visits = format!("{}.visits", Quoted(&table.keyspace));
        items.push(run(
            t!("Add to a counter"),
            format!(
                "CREATE TABLE IF NOT EXISTS {visits} (page text PRIMARY KEY, hits counter);\n\
                 UPDATE {visits} SET hits = hits + 1 WHERE page = 'home';"
            ),
        ));
        items.push(run(t!("Scan the ring"), format!("SELECT * FROM {name} LIMIT 10;")));
        items.push(Item::Heading(t!("Background traffic")));
        items.extend(each(
            &name,
            &[
                (t!("None"), "traffic off"),
                (t!("Light"), "traffic @ rate=5 reads=20 keys=48"),
                (t!("Heavy"), "traffic @ rate=100 reads=50 keys=1000"),
                (t!("Hot keys"), "traffic @ rate=50 reads=50 keys=1000 hot"),
                (t!("With deletes"), "traffic @ rate=10 reads=20 deletes=30 keys=48"),
            ],
        ));
        items
    }

    fn settings(&self, table: &Table) -> Vec<Item> {
        let (world, name, mut items) = (self.world(), literal::name_of(table), Vec::new());
        if world.schema().tables().len() > 1 {
            items.push(Item::Heading(t!("Table shown")));
            items.extend(world.schema().tables().map(|other| {
                let label = format!("{}.{}", other.keyspace, other.name);
                Item::Choice(Control::new(label, Intent::Table(other.id)), other.id == table.id)
            }));
        }
        items.push(Item::Heading(t!("Replication factor")));
        let replication = self.focus.replication(world);
        for factor in [1, 2, 3, 5] {
            let script = self.alter_replication(&table.keyspace, factor);
            let in_force =
                world.machines().all(|machine| replication.factor_in(&machine.location.datacenter) == factor);
            items
                .push(Item::Choice(Control::run(plural!("{n} replica", "{n} replicas", n = factor), script), in_force));
        }
        items.push(Item::Heading(t!("Compaction")));
        items.extend(strategies().map(|(label, name_of_class, class)| {
            // The default window is a day, which nobody would stay to see end.
            let window = if class == CompactionClass::TimeWindow {
                ", 'compaction_window_unit': 'MINUTES', 'compaction_window_size': 1"
            } else {
                ""
            };
            let script = format!(
                "ALTER TABLE {name} WITH compaction = {{'class': '{name_of_class}CompactionStrategy'{window}}};"
            );
            Item::Choice(Control::run(label, script), class == table.params.compaction.class)
        }));
        items.push(Item::Heading(t!("Commit log sync")));
        let sync = world.machines().next().map(|machine| machine.config.store.commitlog_sync);
        items.extend([("periodic", SyncMode::Periodic), ("group", SyncMode::Group), ("batch", SyncMode::Batch)].map(
            |(label, mode)| {
                Item::Choice(Control::run(label, format!("config commitlog_sync {label}")), sync == Some(mode))
            },
        ));
        items
    }

    /// The statement that gives the keyspace in focus this many replicas in each datacenter.
    pub(super) fn alter_replication(&self, keyspace: &str, factor: u16) -> String {
        let datacenters =
            sorted_set(self.world().machines().map(|machine| machine.location.datacenter.clone()).collect());
        let options = match self.focus.replication(self.world()) {
            Replication::NetworkTopology(_) => {
                datacenters.iter().fold("'NetworkTopologyStrategy'".into(), |all, name| {
                    format!("{all}, {}: {factor}", StringLiteral(name))
                })
            }
            _ => format!("'SimpleStrategy', 'replication_factor': {factor}"),
        };
        format!("ALTER KEYSPACE {} WITH replication = {{'class': {options}}};", Quoted(keyspace))
    }

    /// What can be done to the files of the table shown, on a running node.
    fn files(&self, machine: &Machine) -> Option<Vec<Item>> {
        let table = self.focus.table.as_ref()?;
        let held = machine.node()?.store().table(table.id)?;
        let (node, tool) = (machine.id, format!("nodetool -h {}", machine.id));
        let mut items = vec![
            Item::Heading(t!("Its files")),
            run(t!("Compact"), format!("{tool} compact")),
            run(t!("Clean up"), format!("{tool} cleanup")),
        ];
        items.push(run(t!("Take a snapshot"), format!("{tool} snapshot -t backup{}", held.snapshots().len() + 1)));
        items.extend(held.snapshots().last().map(|snapshot| {
            run(
                t!("Restore the snapshot"),
                format!("{tool} refresh {} {} --snapshot {}", table.keyspace, table.name, argument(&snapshot.tag)),
            )
        }));
        if !held.sstables().is_empty() {
            items.push(run(t!("Corrupt an SSTable"), format!("corrupt {node} {}", literal::name_of(table))));
            items.push(run(t!("Scrub"), format!("{tool} scrub")));
        }
        Some(items)
    }

    fn faults(&self, selected: Option<&Machine>) -> Vec<Item> {
        let world = self.world();
        let mut items = vec![
            Item::Action(Control::new(t!("Choose any fault…"), Intent::Dialog(Some(DialogId::Fault)))),
            Item::Action(Control::new(t!("Draw a partition on the stage"), Choice::Scissors(true).into())),
        ];
        if let Some(machine) = selected.filter(|machine| machine.node().is_some()) {
            items.push(Item::Heading(t!("The selected node")));
            items.extend(each(
                &machine.id.to_string(),
                &[
                    (&t!("Shut {id} down cleanly", id = machine.id), "stop @"),
                    (t!("Cut its power"), "poweroff @"),
                    (t!("Freeze it for 30 s"), "freeze @ 30s"),
                    (t!("Make it slow"), "slow @ 200ms"),
                    (t!("Put its clock back"), "skew @ -30s"),
                    (t!("Cut it off from the others"), "partition @"),
                    (t!("Drop all that it sends"), "cut @ -> all"),
                    (t!("Lose the writes sent to it"), "lose MUTATION_REQ to @"),
                ],
            ));
        }
        items.push(Item::Heading(t!("Wider")));
        let is_live = |place: &&Location| world.nodes().any(|node| node.location() == *place);
        if let Some(here) = selected.map(|machine| &machine.location).filter(is_live) {
            let rack = group(world, here, true);
            if world
                .machines()
                .any(|other| other.location.datacenter == here.datacenter && other.location.rack != here.rack)
            {
                items.push(run(t!("Cut the power to {place}", place = here.rack), format!("poweroff {rack}")));
                items.push(run(t!("Cut {place} off", place = here.rack), format!("partition {rack}")));
            }
            if let Some(far) = world.machines().find(|other| other.location.datacenter != here.datacenter) {
                let (near, far) = (&here.datacenter, &far.location.datacenter);
                items.push(run(
                    t!("Move {far} further away", far),
                    format!("latency {} {} 150ms", argument(near), argument(far)),
                ));
                items.extend(each(
                    &group(world, here, false),
                    &[
                        (&t!("Cut the power to {place}", place = near), "poweroff @"),
                        (&t!("Cut {place} off", place = near), "partition @"),
                    ],
                ));
            }
        }
        items.push(run(t!("Put the client's clock ahead"), "skew client +30s"));
        items.push(run(t!("Lose some of all messages"), "lose all 20%"));
        items.push(match world.nodes().all(|node| node.config().hinted_handoff_enabled) {
            true => run(t!("Turn hints off"), "nodetool -h all disablehandoff"),
            false => run(t!("Turn hints on"), "nodetool -h all enablehandoff"),
        });
        let skews = world.machines().map(|machine| machine.skew).chain([self.session().shell().settings(world).skew]);
        let skewed = { skews }.any(|skew| skew.0 != 0);
        items.extend([Item::Heading(t!("Mend")), run(t!("Heal the network"), "heal")]);
        items.extend(
            world
                .machines()
                .any(|machine| machine.node().is_none())
                .then(|| run(t!("Bring every node back"), "start all")),
        );
        items.extend(skewed.then(|| run(t!("Set every clock right"), "skew all 0s\nskew client 0s")));
        items
    }

    fn cluster(&self) -> Vec<Item> {
        let mut items = vec![
            Item::Action(Control::new(t!("Build a cluster…"), Intent::Dialog(Some(DialogId::Builder)))),
            Item::Action(Control::new(t!("Save the stage as a picture"), Intent::SavePicture)),
            Item::Heading(t!("Operate")),
        ];
        items.extend(each(
            "all",
            &[
                (t!("Show the status"), "nodetool status"),
                (t!("Look for stale reads and lost writes"), "check"),
                (t!("Repair every range"), "nodetool -h @ repair -pr"),
                (t!("Drop data that moved away"), "nodetool -h @ cleanup"),
                (t!("Join a node without its data"), "add auto_bootstrap=false"),
                (t!("Join one in a second datacenter"), "add dc=west auto_bootstrap=false"),
                (
                    t!("Require a password, and log in"),
                    "config authenticator PasswordAuthenticator\nLOGIN cassandra 'cassandra'",
                ),
                (t!("Skip past the hint window"), "skip 4h"),
                (t!("Skip past gc_grace"), "skip 11d"),
            ],
        ));
        items.extend([
            Item::Heading(t!("Begin again with")),
            Item::Action(Control::new(t!("The first scene"), Intent::Reset(None))),
        ]);
        items.extend(
            scenes().map(|(label, cluster)| Item::Action(Control::new(label, Intent::Reset(Some(scene(cluster)))))),
        );
        items
    }

    fn operations(&self, machine: &Machine) -> Vec<Item> {
        let (world, name) = (self.world(), machine.id.to_string());
        if machine.node().is_none() {
            return each(
                &name,
                &[
                    (t!("Replace it with a new node"), "until @ down\nadd replace=@"),
                    (t!("Force it out, streaming nothing"), "nodetool assassinate @"),
                ],
            );
        }
        let mut items = each(
            &name,
            &[
                (t!("Repair"), "nodetool -h @ repair"),
                (t!("Rebuild from other replicas"), "nodetool -h @ rebuild"),
                (t!("Show its gossip"), "nodetool -h @ gossipinfo"),
            ],
        );
        items.push(match self.session().shell().settings(world).via == Some(machine.id) {
            true => run(t!("Let the driver choose coordinators"), "via auto"),
            false => run(t!("Send my requests through it"), format!("via {name}")),
        });
        let ring = world.ring();
        if ring.member(machine.id).is_some_and(|member| member.tokens.len() == 1) {
            let widest =
                ring.ranges().max_by(|a, b| ring.partitioner().size(*a).total_cmp(&ring.partitioner().size(*b)));
            items.extend(widest.map(|range| {
                run(t!("Move it"), format!("nodetool -h {name} move -- {}", ring.partitioner().midpoint(range)))
            }));
        }
        items.extend(self.files(machine).unwrap_or_default());
        items
    }
}
