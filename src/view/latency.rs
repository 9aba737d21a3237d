//! The Latency panel: how long the last minute's statements took, and how many failed, as clients saw it.

use super::chart::{Chart, strokes};
use super::chronicle::{Chronicle, Kind};
use super::statements::calls;
use super::trace::is_about_rows;
use super::words::{Tone, duration};
use crate::check::History;
use crate::model::{Span, Time, sort};

const SECONDS: i64 = 60;
/// A statement that began this long before the charts do may still end within them.
const PATIENCE: Span = Span::seconds(30);

#[derive(Clone, Debug, PartialEq)]
pub struct Latency {
    /// Each a name and a figure, for the whole minute.
    pub figures: Vec<(&'static str, String, Tone)>,
    pub charts: [Chart; 2],
}

/// The statements that ended in one second.
#[derive(Clone, Default)]
struct Second {
    took: Vec<Span>,
    failed: usize,
}

/// By the nearest rank, among sorted times.
fn percentile(sorted: &[Span], percent: usize) -> Option<Span> {
    sorted.get((sorted.len() * percent).div_ceil(100).checked_sub(1)?).copied()
}

fn place(second: usize) -> f32 {
    (second as f32 + 0.5) / SECONDS as f32
}

/// A logarithmic scale from 0.1 ms, since a timeout takes thousands of times as long as an answer.
fn times(seconds: &[Second], slowest: Span) -> Chart {
    let decades = |span: Span| libm::log10f(span.0.max(100) as f32 / 100.0);
    let top = decades(slowest).floor().max(1.0) as u32 + 1;
    let mut chart = Chart::over(Span::seconds(SECONDS), t!("Time to an answer"));
    let tick = |decade: u32| (decade as f32 / top as f32, duration(Span(100 * 10_i64.pow(decade))).replace(".0 ", " "));
    chart.ticks = (0..=top).rev().step_by(top.div_ceil(3) as usize).map(tick).collect();
    for (class, name, percent) in [("slowest", "p99", 99), ("median", "p50", 50)] {
        let point = |(index, second): (usize, &Second)| {
            Some((place(index), decades(percentile(&second.took, percent)?) / top as f32))
        };
        chart.add(class, name, strokes(&seconds.iter().enumerate().filter_map(point).collect::<Vec<_>>(), 0.06));
    }
    chart
}

fn outcomes(seconds: &[Second]) -> Chart {
    let most = seconds.iter().map(|second| second.took.len()).max().unwrap_or(0);
    let top = most.next_multiple_of(if most > 50 { 50 } else { 10 }).max(10);
    let mut chart = Chart::over(Span::seconds(SECONDS), t!("Statements a second"));
    chart.ticks = vec![(0.0, "0".into()), (1.0, top.to_string())];
    let bars = |count: fn(&Second) -> usize| {
        let bar = |(index, second)| vec![(place(index), 0.0), (place(index), count(second) as f32 / top as f32)];
        seconds.iter().enumerate().filter(|(_, second)| count(second) > 0).map(bar).collect()
    };
    chart.add("succeeded", t!("succeeded"), bars(|second| second.took.len()));
    chart.add("failed", t!("failed"), bars(|second| second.failed));
    chart
}

impl Latency {
    /// `None` when no statement has ended in the last minute.
    pub(super) fn of(history: &History, chronicle: &Chronicle, now: Time) -> Option<Latency> {
        let first = Time((now.0 / 1_000_000 + 1 - SECONDS) * 1_000_000);
        let (mut seconds, mut errors) = (vec![Second::default(); SECONDS as usize], Vec::<(&str, usize)>::new());
        let recent = calls(history, None).take_while(|call| call.start + PATIENCE >= first);
        for call in recent.filter(|call| is_about_rows(call.text)) {
            let Some((end, outcome)) = call.end.filter(|(end, _)| *end >= first) else { continue };
            let second = seconds.get_mut(((end - first).0 / 1_000_000) as usize)?;
            second.took.push(end - call.start);
            if let Err(error) = &outcome.result {
                second.failed += 1;
                match errors.iter_mut().find(|(name, _)| *name == error.kind.name()) {
                    Some((_, count)) => *count += 1,
                    None => errors.push((error.kind.name(), 1)),
                }
            }
        }
        seconds.iter_mut().for_each(|second| sort(&mut second.took));
        let mut all: Vec<Span> = seconds.iter().flat_map(|second| second.took.iter().copied()).collect();
        sort(&mut all);
        let mut charts = [times(&seconds, *all.last()?), outcomes(&seconds)];
        let faults = chronicle.until(now).take_while(|line| line.time >= first).filter(|line| line.kind == Kind::Fault);
        let rule = |time: Time| [0.0, 1.0].map(|y| ((time - first).as_seconds() as f32 / SECONDS as f32, y)).to_vec();
        let rules: Vec<_> = faults.map(|line| rule(line.time)).collect();
        for (chart, name) in charts.iter_mut().zip([t!("fault"), ""]).filter(|_| !rules.is_empty()) {
            chart.add("incident", name, rules.clone());
        }
        let mut figures = vec![
            (t!("in the last minute"), all.len().to_string(), Tone::Plain),
            ("p50", duration(percentile(&all, 50)?), Tone::Plain),
            ("p99", duration(percentile(&all, 99)?), Tone::Plain),
        ];
        figures.extend(errors.iter().map(|(name, count)| (*name, count.to_string(), Tone::Bad)));
        figures.extend(errors.is_empty().then(|| (t!("failed"), "0".into(), Tone::Plain)));
        Some(Latency { figures, charts })
    }
}
