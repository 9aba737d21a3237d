//! Every parser written here, as a function that takes any bytes and panics only if it has found a bug.

use crate::{disk, text};

pub struct Target {
    pub name: &'static str,
    /// Good inputs, from which to make bad ones.
    pub seeds: fn() -> Vec<Vec<u8>>,
    pub run: fn(&[u8]),
}

const TARGETS: [Target; 8] = [
    Target { name: "cql", seeds: text::statements, run: text::cql },
    Target { name: "script", seeds: text::scripts, run: text::script },
    Target { name: "link", seeds: text::recordings, run: text::link },
    Target { name: "lesson", seeds: text::lessons, run: text::lesson },
    Target { name: "nodetool", seeds: text::outputs, run: text::nodetool },
    Target { name: "csv", seeds: text::tables, run: text::csv },
    Target { name: "commitlog", seeds: disk::entries, run: disk::commit_log },
    Target { name: "sstable", seeds: disk::components, run: disk::sstable },
];

pub fn named(name: &str) -> &'static Target {
    TARGETS.iter().find(|target| target.name == name).expect("no target has this name")
}
