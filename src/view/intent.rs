//! What a person can ask of the page, and the buttons and menus that ask it.

use super::choices::Choice;
use super::course::Learn;
use super::dialog::DialogId;
use super::files::Picked;
use crate::model::{NodeId, TableId, Ticket, Time};
use crate::session::{Change, Moment};

/// Those that change the cluster become script text, which the console shows. The rest change only the view.
#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    /// Runs at once, beside whatever else is under way.
    Run(String),
    /// Runs after what was typed before it.
    Type(String),
    AddNode,
    Write,
    Read,
    /// Decommissions the selected node if it runs, and otherwise removes it.
    Remove,
    /// Starts again with this script, or with the first one for `None`.
    Reset(Option<String>),
    /// Plays the next step of the script, or hurries the one under way.
    NextStep,
    /// Gives up the statements that are waiting or under way.
    Cancel,
    /// Completes the word between the console's text before the cursor and after it.
    Complete(String, String),
    /// For SOURCE and COPY.
    File(Picked),
    /// The text of one of Ringside's files, or why there is none.
    Fetched(String, Result<String, String>),

    Play(bool),
    Step,
    StepBack,
    /// Simulated seconds in a second on screen.
    Speed(f64),
    Seek(Time),
    Undo,
    Redo,

    /// Stops the clock at a moment.
    Revisit(Time),
    /// Explains the result of a statement, or stops doing so.
    Why(Option<Ticket>),
    /// Asks what if something had been different from a moment on.
    Suppose(Moment, Option<Change>),
    /// Takes the run that was supposed for the real one.
    GoOn,

    /// Offers the run as a file.
    Save,
    /// Replaces the run with that of a saved file.
    OpenRun(Picked),
    /// The same, from a slot of the browser's storage.
    Restore(u8),
    /// The address has got this fragment.
    Visit(String),
    Dismiss,
    /// For the [`super::Course`], which stands before the player.
    Learn(Learn),

    Key(String),
    Table(TableId),
    Select(NodeId),
    Hover(Option<NodeId>),
    /// Shows the ring as a node believes it, or the truth for `None`.
    SeenBy(Option<NodeId>),
    Tab(Tab),
    /// Opens an SSTable of the selected node, by generation.
    Open(Option<u32>),
    Menu(Option<MenuId>),
    /// Chooses the view in the Embed dialog.
    EmbedView(&'static str),
    Dialog(Option<DialogId>),
    Choose(Choice),
    /// Offers the stage as a PNG file.
    SavePicture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Request,
    Replicas,
    Levels,
    Gossip,
    Ownership,
    Hints,
    Repair,
    Clients,
    Latency,
    History,
}

impl Tab {
    /// Each with its name in the `view` attribute.
    pub const ALL: [(Tab, &str); 10] = [
        (Tab::Request, "request"),
        (Tab::Replicas, "replicas"),
        (Tab::Levels, "levels"),
        (Tab::Gossip, "gossip"),
        (Tab::Ownership, "ownership"),
        (Tab::Hints, "hints"),
        (Tab::Repair, "repair"),
        (Tab::Clients, "clients"),
        (Tab::Latency, "latency"),
        (Tab::History, "history"),
    ];

    pub fn title(self) -> &'static str {
        match self {
            Tab::Request => t!("Request"),
            Tab::Replicas => t!("Replicas"),
            Tab::Gossip => t!("Gossip"),
            Tab::Ownership => t!("Ownership"),
            Tab::Levels => t!("Levels"),
            Tab::Hints => t!("Hints"),
            Tab::Repair => t!("Repair"),
            Tab::Clients => t!("Clients"),
            Tab::Latency => t!("Latency"),
            Tab::History => t!("History"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MenuId {
    Consistency,
    Data,
    Table,
    Faults,
    Cluster,
    Node,
    Speed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Control {
    pub label: String,
    pub intent: Intent,
}

impl Control {
    pub fn new(label: impl Into<String>, intent: Intent) -> Control {
        Control { label: label.into(), intent }
    }

    pub fn run(label: impl Into<String>, script: impl Into<String>) -> Control {
        Control::new(label, Intent::Run(script.into()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Heading(&'static str),
    Action(Control),
    /// One of several settings, and whether it is the one in force.
    Choice(Control, bool),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Menu {
    pub id: MenuId,
    pub label: String,
    /// Only while it is open.
    pub items: Option<Vec<Item>>,
}
