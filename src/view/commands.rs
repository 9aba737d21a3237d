//! Carries out intents. Whatever changes the cluster is first written out as script text.

use std::rc::Rc;

use super::caption::Caption;
use super::intent::{Intent, Tab};
use super::player::Player;
use super::transcript::Completed;

use crate::cql::{StringLiteral, key_text};
use crate::model::{Error, Result, Type};
use crate::session::Lane;
use crate::shell::Topology;
use crate::sim::literal::{self, Choice};

/// The cluster of the opening scene.
pub const OPENING: &str = "cluster nodes=6 racks=3 num_tokens=4";

/// A declared cluster with a table, some rows, light traffic, and memtables small enough to fill in seconds.
pub fn scene(cluster: &str) -> String {
    scene_with(cluster, "'replication_factor': 3")
}

pub fn scene_with(cluster: &str, factors: &str) -> String {
    format!(
        "{cluster}
config memtable_heap_space 3KiB
CREATE KEYSPACE demo WITH replication = {{'class': 'NetworkTopologyStrategy', {factors}}};
USE demo;
CREATE TABLE users (login text PRIMARY KEY, city text);
CONSISTENCY QUORUM
fill users rows=78
traffic users rate=5 reads=20 keys=48
INSERT INTO users (login, city) VALUES ('alice', 'London');
run 100ms"
    )
}

#[derive(Clone, Copy)]
pub enum Sample {
    Write,
    Read,
    Delete,
    Conditional,
    Batch,
}

impl Player {
    pub fn apply(&mut self, intent: Intent) {
        if !matches!(intent, Intent::Hover(_)) {
            self.open_menu = None;
        }
        if let Some(intent) = self.postpone(intent) {
            self.carry_out(intent);
        }
    }

    pub(super) fn carry_out(&mut self, intent: Intent) {
        self.shown.fresh_for = 0.0;
        match intent {
            Intent::Run(text) => self.click(Ok(text)),
            Intent::Type(text) if Topology::recognises(&text) => self.build_pasted(&text),
            Intent::Type(text) => self.submit(&text, Lane::Queue, false),
            Intent::AddNode => self.click(Ok("add".into())),
            Intent::Write => self.request(Sample::Write),
            Intent::Read => self.request(Sample::Read),
            Intent::Remove => self.click(self.removal()),
            Intent::Reset(script) => self.reset(script),
            Intent::NextStep => self.next_step(),
            Intent::Cancel => self.cancel(),
            Intent::Complete(before, after) => self.complete(before, after),
            Intent::File(file) => self.accept_file(file),
            Intent::Play(playing) => self.play(playing),
            Intent::Step => self.step(),
            Intent::StepBack => self.step_back(),
            Intent::Speed(speed) => self.pace.speed = speed,
            Intent::Seek(time) => self.seek(time),
            Intent::Undo => self.undo(),
            Intent::Redo => self.redo(),
            Intent::Revisit(time) => {
                self.play(false);
                self.seek(time);
            }
            Intent::Why(Some(ticket)) => self.explain(ticket),
            Intent::Why(None) => self.why = None,
            Intent::Suppose(moment, change) => self.suppose(moment, change),
            Intent::GoOn => self.go_on(),
            Intent::Save => self.save(),
            Intent::OpenRun(file) => {
                self.open_dialog = None;
                self.read(file).into_iter().for_each(|(_, text)| self.open_file(text));
            }
            Intent::Restore(slot) => _ = self.restore(slot),
            Intent::Visit(fragment) => self.visit(&fragment, false),
            Intent::Learn(_) | Intent::Fetched(..) => {}
            Intent::Dismiss => self.alert = None,
            Intent::Key(key) => self.focus.key = key,
            Intent::Table(table) => {
                let world = self.run.session.world();
                self.focus.choose(world.schema().table_by_id(table), world);
            }
            Intent::Select(node) => match &mut self.choices.scissors {
                Some(scissors) => scissors.toggle(node),
                None => (self.focus.node, self.focus.file, self.focus.pinned) = (Some(node), None, true),
            },
            Intent::Choose(choice) => self.choose(choice),
            Intent::SavePicture => self.choices.wants_picture = true,
            Intent::Hover(node) => self.focus.hover = node,
            Intent::SeenBy(node) => self.focus.seen_by = node,
            Intent::Tab(tab) => self.tab = tab,
            Intent::Open(file) => self.focus.file = file,
            Intent::EmbedView(view) => self.snippets.iter_mut().for_each(|snippets| snippets.view = view),
            Intent::Menu(menu) => self.open_menu = menu,
            Intent::Dialog(dialog) => self.show_dialog(dialog),
        }
    }

    fn click(&mut self, script: Result<String>) {
        match script {
            Ok(script) => self.submit(&script, Lane::Now, false),
            Err(error) => self.say(Caption::from(error.message.clone())),
        }
    }

    fn complete(&mut self, mut before: String, after: String) {
        let (draft, completion) =
            (format!("{before}{after}"), self.session().shell().complete(&before, &after, self.world()));
        if let Some(common) = completion.common().filter(|common| common.len() >= before.len() - completion.start) {
            before.replace_range(completion.start.., &common);
        }
        let choices = if completion.candidates.len() > 1 { completion.candidates.join("  ") } else { String::new() };
        Rc::make_mut(&mut self.run.transcript).completed = Some(Rc::new(Completed { draft, before, after, choices }));
    }

    fn request(&mut self, sample: Sample) {
        self.click(self.sample(sample));
        if ![Tab::Replicas, Tab::Hints, Tab::Clients].contains(&self.tab) {
            self.tab = Tab::Request;
        }
    }

    /// A statement about the marked key, with made-up values that differ from one time to the next.
    pub(super) fn sample(&self, sample: Sample) -> Result<String> {
        let (table, key) = (self.focus.require_table()?, self.focus.decorated(self.world())?);
        let texts =
            if table.partition_key().len() == 1 { vec![self.focus.key.clone()] } else { key_text(table, &key.key) };
        let component = |text: String, ty: &Type| match ty {
            Type::Text | Type::Ascii | Type::Inet | Type::Timestamp | Type::Date | Type::Time => {
                StringLiteral(&text).to_string()
            }
            Type::Blob => format!("0x{}", text.trim_start_matches("0x")),
            _ => text,
        };
        let columns = texts.into_iter().zip(table.partition_key());
        let literals: Vec<_> = columns.map(|(text, column)| (column.id, component(text, &column.ty))).collect();
        let other = Choice { key: None, partition: 0, row: 0, value: self.requests_sent };
        let choice = Choice { key: Some(&literals), ..other };
        match sample {
            Sample::Write => literal::write(table, choice),
            Sample::Read => literal::select(table, choice),
            Sample::Delete => literal::delete(table, choice, false),
            _ if table.is_counter() => Err(Error::usage(t!("A counter takes neither conditions nor logged batches."))),
            Sample::Conditional => {
                Ok(format!("{} IF NOT EXISTS;", literal::write(table, choice)?.trim_end_matches(';')))
            }
            Sample::Batch => Ok(format!(
                "BEGIN BATCH {} {} APPLY BATCH;",
                literal::write(table, choice)?,
                literal::write(table, other)?
            )),
        }
    }

    /// A running node decommissions itself. A dead one is removed by another, once that one knows it is dead.
    fn removal(&self) -> Result<String> {
        let world = self.world();
        let machine = self
            .focus
            .node
            .and_then(|node| world.machine(node))
            .ok_or_else(|| Error::usage(t!("Select a node first.")))?;
        let (node, Some(drive)) = (machine.id, machine.drive()) else {
            return Ok(format!("nodetool -h {} decommission", machine.id));
        };
        let remover = world.nodes().find(|other| other.accepts_clients());
        let remover =
            remover.ok_or_else(|| Error::usage(t!("Only a running node can remove {node}. Start one first.", node)))?;
        let wait = if remover.gossiper().is_alive(node) { format!("until {node} down\n") } else { String::new() };
        let name = if machine.has_joined() { drive.system.host_id.to_string() } else { node.to_string() };
        Ok(format!("{wait}nodetool -h {} removenode {name}", remover.id()))
    }
}
