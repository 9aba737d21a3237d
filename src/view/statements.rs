//! The Clients panel: what clients asked and were told, with the anomalies marked.
//!
//! It is read backwards from the session's history, which is bounded and follows every seek and fork.

use std::rc::Rc;

use super::chronicle::Chronicle;
use super::trace::is_about_rows;
use super::words::{Tone, clipped, clock, duration, row};
use crate::check::History;
use crate::cql::Rows;
use crate::model::{Consistency, Span, Ticket, Time, Token};
use crate::node::NodeEvent;
use crate::shell::Script;
use crate::sim::{Event, Outcome, Product, World};

const LISTED: usize = 30;

/// One statement of one client.
pub(super) struct Call<'a> {
    pub ticket: Ticket,
    pub client: &'a str,
    pub text: &'a str,
    pub consistency: Consistency,
    pub background: bool,
    pub start: Time,
    /// How far the long clocks have jumped since.
    pub skipped: Span,
    pub end: Option<(Time, &'a Outcome)>,
    /// It wrote or read the partition that was asked about.
    pub touches: bool,
}

impl Call<'_> {
    /// Without any password.
    pub fn public_text(&self, world: &World) -> String {
        clipped(&Script::new(self.text).next().map_or("".into(), |statement| statement.public_text(world.seed())), 160)
    }
}

/// The statements so far, the last begun first.
pub(super) fn calls(history: &History, key: Option<Token>) -> impl Iterator<Item = Call<'_>> {
    let (mut ends, mut touching, mut skipped) = (Vec::<(Ticket, Time, &Rc<Outcome>)>::new(), Vec::new(), Span::ZERO);
    history.facts().rev().filter_map(move |fact| {
        let mut end = || ends.iter().rposition(|(ticket, ..)| *ticket == fact.cause).map(|place| ends.remove(place));
        match &fact.event {
            Event::Invoked { client, text, consistency, background } => {
                let (ticket, start, end) = (fact.cause, fact.time, end().map(|(_, time, outcome)| (time, &**outcome)));
                let touches = touching.extract_if(.., |other| *other == ticket).count() > 0;
                let (consistency, background) = (*consistency, *background);
                return Some(Call { ticket, client, text, consistency, background, start, skipped, end, touches });
            }
            Event::Acted(_) => drop(end()),
            Event::Finished(outcome) => ends.push((fact.cause, fact.time, outcome)),
            Event::Skipped(span) => skipped += *span,
            Event::Node(_, NodeEvent::Writing { plan, .. } | NodeEvent::Reading { plan, .. })
                if key == Some(plan.token) =>
            {
                touching.push(fact.cause)
            }
            _ => {}
        }
        None
    })
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// The visitor's own, and all that went wrong.
    #[default]
    Notable,
    Anomalies,
    Key,
    All,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statements {
    pub filter: Filter,
    /// Newest first.
    pub rows: Vec<Told>,
    /// Why the list ends, if not for its length.
    pub note: &'static str,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Told {
    pub ticket: Ticket,
    /// When it ended, or else began.
    pub time: Time,
    pub clock: String,
    pub text: String,
    /// The client, the level and how long it took.
    pub details: String,
    pub result: String,
    pub tone: Tone,
    /// It was about rows, and has ended.
    pub is_explicable: bool,
    /// What was wrong with it, and why.
    pub anomaly: Option<(&'static str, String)>,
}

pub(super) fn rows_text(rows: &Rows) -> String {
    match rows.rows.len() {
        1 if rows.description().is_none() => row(&rows.text().concat(), 40),
        n => plural!("{n} row", "{n} rows", n),
    }
}

impl Statements {
    pub(super) fn of(
        history: &History,
        chronicle: &Chronicle,
        filter: Filter,
        key: Option<Token>,
        world: &World,
    ) -> Statements {
        let failed = |call: &Call| call.end.is_some_and(|(_, outcome)| outcome.result.is_err());
        let wanted = |call: &Call| match filter {
            Filter::Notable => !call.background || failed(call) || chronicle.finding(call.ticket).is_some(),
            Filter::Anomalies => chronicle.finding(call.ticket).is_some(),
            Filter::Key => call.touches,
            Filter::All => true,
        };
        let told = |call: Call| {
            let (result, tone) = match call.end.map(|(_, outcome)| &outcome.result) {
                None => ("…".into(), Tone::Quiet),
                Some(Ok(Product::Rows(rows))) => (rows_text(rows), Tone::Plain),
                Some(Ok(_)) => (t!("done").into(), Tone::Quiet),
                Some(Err(error)) => (error.kind.name().into(), Tone::Bad),
            };
            let took = call.end.map_or(String::new(), |(end, _)| format!(" · {}", duration(end - call.start)));
            Told {
                ticket: call.ticket,
                time: call.end.map_or(call.start, |(end, _)| end),
                clock: clock(call.start + (world.now().elapsed - world.time()) + call.skipped * -1),
                text: call.public_text(world),
                details: format!("{} · {}{took}", clipped(call.client, 20), call.consistency),
                result,
                tone,
                is_explicable: call.end.is_some() && is_about_rows(call.text),
                anomaly: chronicle.finding(call.ticket).map(|finding| (finding.name, finding.cause.clone())),
            }
        };
        let rows: Vec<Told> = calls(history, key).filter(wanted).take(LISTED).map(told).collect();
        let note = match rows.len() {
            LISTED => "",
            _ if history.is_partial() => t!("Older statements are no longer kept."),
            0 if filter == Filter::Anomalies => t!("No stale read, lost write or resurrected row has been found."),
            0 => t!("No client has sent such a statement yet."),
            _ => "",
        };
        Statements { filter, rows, note }
    }
}
