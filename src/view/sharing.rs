//! A run on its way out, as a link or a file, and on its way back in.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::intent::{Control, Tab};
use super::player::Player;
use super::words::clock;
use crate::model::{NodeId, Result, Time};
use crate::session::{Recording, link};

const FILE_NAME: &str = "ringside-run.cql";

/// The Share dialog.
#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    /// `None` if the run is too long for one.
    pub link: Option<String>,
    pub remark: String,
    /// The other runs that this browser has kept.
    pub kept: Vec<Control>,
}

/// What a recording says was being looked at.
pub(super) type Outlook = BTreeMap<String, String>;

impl Player {
    /// The run, with the moment and the parts of it that are in view.
    pub fn recording(&self) -> Recording {
        let (focus, session) = (&self.focus, self.session());
        let view = [
            ("shown", session.is_in_the_past().then(|| self.world().time().0.to_string())),
            ("keyspace", focus.table.as_ref().map(|table| table.keyspace.to_string())),
            ("table", focus.table.as_ref().map(|table| table.name.to_string())),
            ("key", focus.table.as_ref().map(|_| focus.key.clone())),
            ("node", focus.node.map(|node| node.to_string())),
            ("seen_by", focus.seen_by.map(|node| node.to_string())),
            ("panel", Tab::ALL.iter().find(|(tab, _)| *tab == self.tab).map(|(_, name)| name.to_string())),
        ];
        let view = view.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect();
        Recording { view, ..session.recording() }
    }

    /// What follows the `#` in an address that replays the run.
    pub fn link_fragment(&self) -> Result<String> {
        link::fragment_of(&self.recording().to_string())
    }

    pub(super) fn share(&self) -> Share {
        let link = self.link_fragment().ok().map(|fragment| format!("{}#{fragment}", self.home));
        let remark = match link {
            Some(_) => t!("It opens paused at {time}.", time = clock(self.world().now().elapsed)),
            None => t!("This run is too long for a link. Save it as a file, and send that.").into(),
        };
        Share { link, remark, kept: self.keeper.as_ref().map_or_else(Vec::new, |keeper| keeper.offers()) }
    }

    pub(super) fn save(&mut self) {
        self.downloads.push((FILE_NAME.into(), self.recording().to_string().into()));
    }

    /// A plain script is a run too, from a fresh cluster.
    pub(super) fn open_file(&mut self, text: String) {
        (self.open_dialog, self.alert) = (None, None);
        match Recording::is_one(&text) {
            true => _ = self.open_run(Ok(text)),
            false => self.reset(Some(text)),
        }
    }

    /// Replaces the run with a recording, paused unless it says otherwise. One that is damaged changes nothing.
    pub(super) fn open_run(&mut self, text: Result<String>) -> bool {
        let recording = text.and_then(|text| Recording::parse(&text));
        recording.map(|recording| self.adopt(recording)).map_err(|error| self.warn(&error.message)).is_ok()
    }

    pub(super) fn adopt(&mut self, mut recording: Recording) {
        recording.view.entry("playing".into()).or_insert_with(|| "false".into());
        self.reset(Some(String::new()));
        self.replay(Rc::new(recording));
    }

    /// The moment before its end that a recording was showing.
    pub(super) fn moment_in(outlook: &Outlook) -> Option<Time> {
        outlook.get("shown")?.parse::<i64>().ok().map(|time| Time(time.max(0)))
    }

    /// Takes up the view of a recording that has been played to its end.
    pub(super) fn look(&mut self, outlook: &Outlook) {
        let value = |key: &str| outlook.get(key).map(String::as_str);
        Player::moment_in(outlook).into_iter().for_each(|shown| self.seek(shown));
        let world = self.run.session.world();
        if let Some((keyspace, table)) = value("keyspace").zip(value("table")) {
            self.focus.table = world.schema().table(keyspace, table).cloned();
        }
        self.focus.key = value("key").map_or(self.focus.key.clone(), String::from);
        self.focus.node = value("node").and_then(NodeId::parse);
        self.focus.seen_by = value("seen_by").and_then(NodeId::parse);
        self.focus.settle(world);
        self.tab = Tab::ALL.iter().find(|(_, name)| Some(*name) == value("panel")).map_or(self.tab, |(tab, _)| *tab);
        self.playing = value("playing").map_or(self.playing, |playing| playing == "true");
    }
}
