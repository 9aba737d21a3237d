//! Names and figures as the page writes them.

use crate::check::Cause;
use crate::model::{Location, NodeId, Span, Time, Timestamp, Token};
use crate::sim::Party;

/// How a sentence is coloured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    #[default]
    Quiet,
    Plain,
    Good,
    Warning,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        ["quiet", "", "good", "warn", "bad"][self as usize]
    }
}

pub fn party(party: Party) -> String {
    match party {
        Party::Client => t!("client").into(),
        Party::Node(node) => node.to_string(),
    }
}

/// A rack, with its datacenter where there are several.
pub fn place(location: &Location, several: bool) -> String {
    if several { format!("{} · {}", location.datacenter, location.rack) } else { location.rack.to_string() }
}

/// A name as one word of a command. Unlike CQL, commands have no escapes.
pub fn argument(name: &str) -> String {
    match name.contains('\'') {
        true => format!("\"{name}\""),
        false if name.is_empty() || name.contains(|c: char| !c.is_alphanumeric() && c != '_') => format!("'{name}'"),
        false => name.into(),
    }
}

/// Nodes as a command takes them.
pub fn arguments(nodes: &[NodeId]) -> String {
    nodes.iter().map(NodeId::to_string).collect::<Vec<_>>().join(" ")
}

/// A row's cells on one line.
pub fn row(cells: &[Option<String>], limit: usize) -> String {
    clipped(&cells.iter().map(|cell| cell.as_deref().unwrap_or("null")).collect::<Vec<_>>().join(" | "), limit)
}

/// `01:12.4`, with hours and days once there are any.
pub fn clock(time: Time) -> String {
    let tenths = time.0.max(0) / 100_000;
    let (days, hours, minutes, seconds) = (tenths / 864_000, tenths / 36_000 % 24, tenths / 600 % 60, tenths / 10 % 60);
    match (days, hours) {
        (0, 0) => format!("{minutes:02}:{seconds:02}.{}", tenths % 10),
        (0, _) => format!("{hours}:{minutes:02}:{seconds:02}"),
        _ => format!("{days}d {hours:02}:{minutes:02}:{seconds:02}"),
    }
}

/// A cell's timestamp on the run's clock, unless `USING TIMESTAMP` put it far from there.
pub fn stamp(timestamp: Timestamp) -> String {
    match timestamp.0.saturating_sub(Timestamp::START.0) {
        since if (0..Span::MAX.0).contains(&since) => clock(Time(since)),
        since if (-Span::seconds(86_400).0..0).contains(&since) => format!("−{}", clock(Time(-since))),
        _ => timestamp.0.to_string(),
    }
}

pub fn duration(span: Span) -> String {
    let seconds = span.as_seconds();
    match span.0 {
        ..10_000 => format!("{:.1} ms", seconds * 1e3),
        10_000..1_000_000 => format!("{:.0} ms", seconds * 1e3),
        1_000_000..10_000_000 => format!("{seconds:.1} s"),
        10_000_000..120_000_000 => format!("{seconds:.0} s"),
        120_000_000..7_200_000_000 => format!("{:.0} min", seconds / 60.0),
        7_200_000_000..172_800_000_000 => format!("{:.0} h", seconds / 3600.0),
        _ => t!("{n} days", n = format!("{:.0}", seconds / 86_400.0)),
    }
}

pub fn size(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / 1_048_576.0),
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.*}%", usize::from(share > 0.0 && share < 0.095), share * 100.0)
}

/// `−5.8e18`.
pub fn token(token: Token) -> String {
    let digits = token.0.unsigned_abs().to_string();
    let sign = if token.0 < 0 { "−" } else { "" };
    match digits.len() {
        ..=6 => format!("{sign}{digits}"),
        length => format!("{sign}{}.{}e{}", &digits[..1], &digits[1..3], length - 1),
    }
}

/// One after another, leaving out the empty.
pub fn sentences(sentences: impl IntoIterator<Item = String>) -> String {
    let join = |first: String, second: String| t!("{first} {second}", first, second);
    sentences.into_iter().filter(|sentence| !sentence.is_empty()).reduce(join).unwrap_or_default()
}

/// `n1, n2 and n3`, or the first few of many.
pub fn nodes(nodes: &[NodeId]) -> String {
    let names = |nodes: &[NodeId]| nodes.iter().map(NodeId::to_string).collect::<Vec<_>>().join(t!(", "));
    match nodes {
        [] => t!("no node").into(),
        [only] => only.to_string(),
        [rest @ .., last] if rest.len() < 5 => t!("{nodes} and {last}", nodes = names(rest), last),
        _ => t!("{nodes} and {n} others", nodes = names(&nodes[..3]), n = nodes.len() - 3),
    }
}

pub fn cause(cause: &Cause) -> String {
    let (text, values) = cause.wording();
    super::language::fill(text, &values.iter().map(|(name, value)| (*name, value as _)).collect::<Vec<_>>())
}

/// At most `limit` characters, on one line.
pub fn clipped(text: &str, limit: usize) -> String {
    let mut short: String = text.chars().take(limit).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(limit).is_some() {
        short.push('…');
    }
    short
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_as_people_write_them() {
        assert_eq!(clock(Time(72_450_000)), "01:12.4");
        assert_eq!(clock(Time(Span::seconds(11 * 86_400 + 61).0)), "11d 00:01:01");
        assert_eq!(stamp(Timestamp(Timestamp::START.0 - 30_000_000)), "−00:30.0");
        assert_eq!(stamp(Timestamp(i64::MIN)), i64::MIN.to_string());
        assert_eq!(token(Token(-5_812_345_678_901_234_567)), "−5.81e18");
        assert_eq!((percent(0.5), percent(0.015)), ("50%".into(), "1.5%".into()));
        assert_eq!(nodes(&[NodeId(1), NodeId(2), NodeId(3)]), "n1, n2 and n3");
        assert_eq!(clipped("环环\n环环", 3), "环环 …");
    }
}
