//! What to draw: the pace of time, the pictures on the stage, the panels' data and the caption.
//!
//! A [`Player`] owns a session and the view's settings. It turns intents into script text, moves simulated time in
//! step with the screen, and describes the result as plain values. Every mark comes from the world's state or from a
//! fact of the run. Nothing here touches the web, so all of it is tested natively.

#[macro_use]
pub mod language;

mod anatomy;
mod backup;
mod bands;
mod beliefs;
mod builder;
mod caption;
mod chart;
mod choices;
mod chronicle;
mod commands;
mod contents;
mod course;
mod dialog;
mod disc;
mod errand;
mod figure;
mod files;
mod focus;
mod handoff;
mod holdings;
mod inspector;
mod intake;
mod intent;
mod jobs;
mod keeping;
mod lab;
mod latency;
mod layout;
mod letter;
mod levels;
mod memory;
mod menus;
mod mishap;
mod motion;
mod narration;
mod options;
mod ownership;
mod pace;
mod page;
mod panels;
mod playback;
mod player;
mod scissors;
mod sequence;
mod shape;
mod sharing;
mod sheet;
mod shelves;
mod snippets;
mod stage;
mod statements;
mod status;
#[cfg(test)]
mod tests;
mod trace;
mod transcript;
mod trees;
mod undo;
mod versions;
mod walkthrough;
mod watch;
mod what_if;
mod why;
pub mod words;

pub use anatomy::{Anatomy, Arrival, Contents, File, Key};
pub use backup::Backup;
pub use beliefs::{Belief, BeliefMap, Beliefs, Matrix};
pub use caption::Caption;
pub use chart::Chart;
pub use choices::Choice;
pub use chronicle::{History, Milestones};
pub use course::{Bookmark, Card, Catalogue, Course, Desk, Entry, Learn, Phase, check_lesson};
pub use dialog::{Dialog, DialogId};
pub use figure::NodeBar;
pub use files::Picked;
pub use handoff::Handoff;
pub use holdings::{Holding, Holdings};
pub use inspector::{Inside, Inspector};
pub use intent::{Control, Intent, Item, Menu, Tab};
pub use jobs::Busy;
pub use keeping::Storage;
pub use lab::{Dials, Lab, Side, grouped};
pub use latency::Latency;
pub use letter::Letter;
pub use levels::Levels;
pub use options::Options;
pub use ownership::{Ownership, Share as NodeShare};
pub use page::{Notes, Page, Seats, Toolbar, Transport, Views};
pub use panels::{Panel, Tabs};
pub use player::Player;
pub use sequence::{Arrow, Sequence};
pub use shape::{Arc, Bounds, Colour, Form, Pen, Picture, Point, Shape};
pub use sharing::Share;
pub use sheet::{Field, Input, Sheet};
pub use shelves::{Reach, Shelf};
pub use snippets::Snippets;

pub use statements::{Filter, Statements};
pub use transcript::{Exchange, Transcript};
pub use trees::Trees;
pub use versions::Versions;
pub use walkthrough::{Progress, StepCard};
pub use what_if::{Comparison, Form as WhatIfForm, Pair};
pub use why::{Link, Reasoning, Why};
