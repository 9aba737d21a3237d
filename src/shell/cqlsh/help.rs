//! HELP. The text is in `help.txt`: a topic's name after `=`, then its lines.

use crate::shell::words::USAGE;

const TEXT: &str = include_str!("help.txt");

/// Each topic with its text. The first is the overview.
fn sections() -> impl Iterator<Item = (&'static str, &'static str)> {
    TEXT.split("\n=").filter_map(|section| section.split_once('\n'))
}

pub fn topics() -> impl Iterator<Item = &'static str> {
    sections().skip(1).map(|(name, _)| name).chain(USAGE.iter().map(|(command, _)| *command))
}

pub(super) fn help(words: &[&str]) -> String {
    let Some(first) = words.first() else {
        let commands: Vec<&str> = USAGE.iter().map(|(command, _)| *command).collect();
        let lines: Vec<String> = commands.chunks(10).map(|line| format!("  {}", line.join("  "))).collect();
        return format!("{}\n{}", sections().next().unwrap_or_default().1, lines.join("\n"));
    };
    // `HELP CREATE_TABLE` and `HELP CREATE TABLE` are both about CREATE.
    let topic = first.split('_').next().unwrap_or_default();
    let found = sections().chain(USAGE.iter().copied()).find(|(name, _)| name.eq_ignore_ascii_case(topic));
    found.map_or(format!("*** No help on {first}"), |(_, text)| text.trim_end().into())
}
