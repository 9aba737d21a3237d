//! What a step points at: its `show` block, and the figures that its prose reads from the run.

use crate::model::{NodeId, Span};
use crate::session::lesson::{Mistake, Source};
use crate::shell::Record;
use crate::view::intent::Tab;
use crate::view::lab::{Dials, Lab, grouped};
use crate::view::player::Player;
use crate::view::words;

/// The part of the page that is highlighted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spot {
    #[default]
    Ring,
    Node,
    Key,
    SeenBy,
    Panel,
    CommitLog,
    Memtable,
    SsTables,
    /// An open SSTable.
    File,
    Console,
    Lab,
}

impl Spot {
    /// Its own class, and that of the card that it is in.
    pub fn classes(self) -> &'static str {
        match self {
            Spot::Ring => "in-stage",
            Spot::Node => "in-stage at-node",
            Spot::Key => "in-stage at-key",
            Spot::SeenBy => "in-stage at-seen-by",
            Spot::Console => "in-stage at-console",
            Spot::Panel => "in-panel",
            Spot::CommitLog => "in-storage at-commitlog",
            Spot::Memtable => "in-storage at-memtable",
            Spot::SsTables => "in-storage at-sstables",
            Spot::File => "in-storage at-file",
            Spot::Lab => "",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Pointer {
    pub spot: Spot,
    pub lab: Option<Lab>,
    /// The clock is to run while the reader reads.
    pub live: bool,
}

impl Pointer {
    /// Turns the page to what each line names. The last one that names a part of it is highlighted.
    pub fn aim(show: Option<&Source>, player: &mut Player, mistakes: &mut Vec<Mistake>) -> Pointer {
        let mut pointer = Pointer::default();
        (player.focus.seen_by, player.focus.file, player.focus.pinned) = (None, None, false);
        for (line, text) in show.iter().flat_map(|show| (show.line..).zip(show.text.lines())) {
            let (word, rest) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
            if let Err(message) = pointer.follow(word, rest.trim(), player) {
                mistakes.push(Mistake::new(line, message));
            }
        }
        pointer
    }

    fn follow(&mut self, word: &str, rest: &str, player: &mut Player) -> Result<(), String> {
        let (world, focus) = (player.run.session.world(), &mut player.focus);
        let missing = || format!("There is no {word} '{rest}' at this point.");
        let node = NodeId::parse(rest).filter(|&node| world.machine(node).is_some());
        self.spot = match (word, rest) {
            ("", _) => self.spot,
            ("live", "") => {
                self.live = true;
                self.spot
            }
            ("ring", "") => Spot::Ring,
            ("console", "") => Spot::Console,
            ("commitlog", "") => Spot::CommitLog,
            ("memtable", "") => Spot::Memtable,
            ("sstables", "") => Spot::SsTables,
            ("node", _) => {
                (focus.node, focus.pinned) = (Some(node.ok_or_else(missing)?), true);
                Spot::Node
            }
            ("seen-by", _) => {
                let running = node.filter(|&node| world.node(node).is_some());
                focus.seen_by = Some(running.ok_or_else(|| format!("'{rest}' is not a running node."))?);
                Spot::SeenBy
            }
            ("table", _) => {
                let (keyspace, name) = rest.split_once('.').unwrap_or(("", rest));
                let mut tables = world.schema().tables();
                let table = tables.find(|table| *table.name == *name && ["", &table.keyspace].contains(&keyspace));
                focus.choose(Some(table.ok_or_else(missing)?), world);
                self.spot
            }
            ("key", _) => {
                focus.key = rest.into();
                focus.decorated(world).map_err(|error| error.message.clone())?;
                Spot::Key
            }
            ("panel", _) => {
                player.tab = Tab::ALL.iter().find(|(_, name)| *name == rest).ok_or_else(missing)?.0;
                Spot::Panel
            }
            ("sstable", _) => {
                let held = || focus.node.and_then(|node| world.node(node))?.store().table(focus.table.as_ref()?.id);
                let file = rest.parse().ok().filter(|&file| held().is_some_and(|held| held.sstable(file).is_some()));
                focus.file = Some(file.ok_or_else(missing)?);
                Spot::File
            }
            ("hashlab", _) => {
                self.lab =
                    Some(lab(rest).ok_or("The hash lab takes nodes= and from= up to 10, and points= up to 256.")?);
                Spot::Lab
            }
            _ => return Err(format!("'{word} {rest}' is nothing to point at.")),
        };
        Ok(())
    }

    /// Reads what `{{name}}` stands for. `last` is the step's last statement, once that has run.
    pub fn figure(&self, name: &str, player: &Player, last: Option<&Record>) -> Result<Figure, String> {
        let (world, focus) = (player.world(), &player.focus);
        let last = || last.ok_or("it needs a statement, so it must come after the `run` block");
        let key = || focus.decorated(world).map_err(|error| error.message.clone());
        let side = |name: &str| {
            let side = ["modulo", "ring"].iter().position(|side| *side == name).ok_or("say `modulo` or `ring`")?;
            self.lab.as_ref().map(|lab| &lab.sides[side]).ok_or("the step does not show the hash lab")
        };
        Ok(Figure::Text(match name.split_once(' ').unwrap_or((name, "")) {
            ("took", "") => return Ok(Figure::Span(last()?.took)),
            ("replicas", "") => {
                return Ok(Figure::Nodes(world.ring().replicas(focus.replication(world), key()?.token).to_vec()));
            }
            ("token", "") => words::token(key()?.token),
            ("rows", "") => last()?.rows.as_ref().ok_or("the last statement gave no rows")?.len().to_string(),
            ("cell", column) => cell(last()?, column).ok_or("the last statement gave no such cell")?,
            ("moved", name) => grouped(side(name)?.moved),
            ("spread", name) => format!("{:.2}", side(name)?.spread),
            ("stat", name) => statistic(name, player).ok_or("nodetool tablestats prints no such line")?,
            _ => crate::shell::measure(name, world)?.to_string(),
        }))
    }
}

/// Kept as it was read, so that it can be worded in any language.
#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    Text(String),
    Span(Span),
    Nodes(Vec<NodeId>),
}

impl Figure {
    pub fn text(&self) -> String {
        match self {
            Figure::Text(text) => text.clone(),
            Figure::Span(span) => words::duration(*span),
            Figure::Nodes(nodes) => words::nodes(nodes),
        }
    }
}

fn cell(record: &Record, column: &str) -> Option<String> {
    let place = record.columns.as_ref()?.iter().position(|name| name == column)?;
    Some(record.rows.as_ref()?.first()?.get(place)?.clone().unwrap_or("null".into()))
}

/// `KEYSPACE.TABLE LABEL` is that line of the selected node's `tablestats`.
fn statistic(name: &str, player: &Player) -> Option<String> {
    let (table, label) = name.split_once(' ')?;
    let command = format!("nodetool -h {} tablestats --amplification {table}", player.focus.node?);
    let record = player.session().probe(&command).ok()?.last?;
    record.text.lines().find_map(|line| line.trim().strip_prefix(label)?.strip_prefix(": ")).map(String::from)
}

fn lab(settings: &str) -> Option<Lab> {
    let (mut dials, mut from) = (Dials::CLASSIC, None);
    for setting in settings.split_whitespace() {
        let (name, value) = setting.split_once('=')?;
        let within = |most: u32| value.parse().ok().filter(|value| (1..=most).contains(value));
        match name {
            "nodes" => dials.nodes = within(Dials::MOST.nodes)?,
            "from" => from = Some(within(Dials::MOST.nodes)?),
            "points" => dials.points = within(Dials::MOST.points)?,
            _ => return None,
        }
    }
    Some(Lab::new(dials, Dials { nodes: from.unwrap_or(dials.nodes), ..dials }))
}
