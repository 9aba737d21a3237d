//! The tabbed panels.

use std::fmt::Write;

use yew::prelude::*;

use super::controls::{Act, Render, chip, gauge, hue, text};
use crate::model::NodeId;
use crate::sim::Party;
use crate::view::words::{self, clock, percent, stamp};
use crate::view::{Arrow, Belief, Beliefs, Chart, History, Intent, Ownership, Panel, Sequence, Tab, Tabs, Versions};

/// The height of a row of the sequence diagram, as the stylesheet has it.
const ROW: f32 = 19.0;

impl Render for Tabs {
    fn render(&self, act: &Act) -> Html {
        let tab = |&(tab, _): &(Tab, &str)| {
            html! { <button aria-pressed={(tab == self.tab).to_string()} onclick={act.on(Intent::Tab(tab))}>{ tab.title() }</button> }
        };
        let body = match &self.panel {
            Panel::Empty(hint) => text("p", "empty", hint),
            Panel::Request(sequence) => request(sequence),
            Panel::Replicas(versions) => replicas(versions),
            Panel::Gossip(beliefs) => gossip(beliefs),
            Panel::Ownership(shares) => ownership(shares),
            Panel::History(events) => history(events, act),
        };
        html! {
            <section class="card panel" aria-label={t!("Panels")}>
                if self.tabbed { <header class="tabs">{ for Tab::ALL.iter().map(tab) }</header> }
                <div class="body" key={self.tab as u8} tabindex="0" role="group" aria-label={t!("Panel")}>{ body }</div>
            </section>
        }
    }
}

/// The columns of `figures` come last, and are set to the right.
pub fn table(headings: &[&str], figures: &[&str], rows: Vec<Html>) -> Html {
    let headings = headings.iter().map(|heading| text("th", "", heading));
    let figures = figures.iter().map(|heading| text("th", "number", heading));
    html! { <table><thead><tr>{ for headings.chain(figures) }</tr></thead><tbody>{ for rows }</tbody></table> }
}

fn party_class(party: Party) -> &'static str {
    if let Party::Node(node) = party { hue(node) } else { "ink" }
}

fn request(sequence: &Sequence) -> Html {
    let x = |lane: f32| format!("{:.1}%", (lane + 0.5) * 100.0 / sequence.lanes.len() as f32);
    let y = |row: f32| format!("{:.1}", (row + 0.5) * ROW);
    let line = |class: Classes, from: (f32, String), to: (f32, String)| {
        html! { <line {class} x1={x(from.0)} y1={from.1} x2={x(to.0)} y2={to.1} /> }
    };
    let lanes = (0..sequence.lanes.len())
        .map(|lane| line("lane".into(), (lane as f32, "0".into()), (lane as f32, "100%".into())));
    let class = |arrow: &Arrow| classes!(party_class(arrow.owner), arrow.reply.then_some("reply"));
    let shafts = sequence
        .arrows
        .iter()
        .map(|arrow| line(class(arrow), (arrow.from.0, y(arrow.from.1)), (arrow.to.0, y(arrow.to.1))));
    let heads = sequence.arrows.iter().map(|arrow| match arrow.lost {
        true => html! { <text x={x(arrow.to.0)} y={y(arrow.to.1)}>{ "×" }</text> },
        false => html! { <circle class={class(arrow)} cx={x(arrow.to.0)} cy={y(arrow.to.1)} r="3.2" /> },
    });
    let steps = sequence.steps.iter().map(|step| {
        html! { <li title={step.text.clone()}>{ text("time", "", &step.time) }{ text("span", step.tone.class(), &step.text) }</li> }
    });
    html! {
        <>
            <div class="statement">
                { text("code", "quiet", &sequence.statement) }
                <span class={classes!("badge", sequence.tone.class())}>{ sequence.outcome.clone() }</span>
            </div>
            <div class="sequence">
                <ul class="lanes">{ for sequence.lanes.iter().map(|&party| text("li", party_class(party), &words::party(party))) }</ul>
                <div class="follow" tabindex="0" role="group" aria-label={t!("Steps of the request")}>
                    <div>
                        <svg aria-hidden="true">{ for lanes.chain(shafts).chain(heads) }</svg>
                        <ol class="steps">{ for steps }</ol>
                    </div>
                </div>
            </div>
        </>
    }
}

fn replicas(versions: &Versions) -> Html {
    let rows = versions.rows.iter().map(|row| {
        let cells = row.cells.iter().map(|(entry, stale)| {
            let class = classes!(
                "mono",
                "value",
                stale.then_some("stale"),
                entry.as_ref().is_none_or(|entry| entry.dead).then_some("dead")
            );
            html! {
                <td>
                    <span {class}>{ entry.as_ref().map_or(t!("nothing"), |entry| &entry.value).to_string() }</span>
                    { entry.as_ref().map(|entry| text("small", "", &stamp(entry.timestamp))) }
                </td>
            }
        });
        html! { <tr><td>{ chip(row.node) }</td>{ text("td", row.tone.class(), &row.state) }{ for cells }</tr> }
    });
    let headings: Vec<&str> =
        [t!("Replica"), t!("State")].into_iter().chain(versions.places.iter().map(String::as_str)).collect();
    html! {
        <>
            { text("p", "", &versions.verdict) }
            { table(&headings, &[], rows.collect()) }
            { text("p", "lead", &versions.overlap) }
        </>
    }
}

fn gossip(beliefs: &Beliefs) -> Html {
    let heading = |node: NodeId| text("th", hue(node), &node.to_string());
    let cell = |belief: &Belief| match belief {
        Belief::Own => text("td", "", "·"),
        Belief::Unknown => text("td", "", "?"),
        Belief::Absent => text("td", "", "–"),
        Belief::Up(phi) => text("td", "up", &format!("{phi:.1}")),
        Belief::Suspect(phi) => text("td", "suspect", &format!("{phi:.1}")),
        Belief::Down => text("td", "down", "DN"),
    };
    let rows = beliefs
        .nodes
        .iter()
        .zip(&beliefs.rows)
        .map(|(&node, row)| html! { <tr>{ heading(node) }{ for row.iter().map(cell) }</tr> });
    html! {
        <>
            { text("p", "lead", &beliefs.lead) }
            <div class="beliefs">
                <table>
                    <tr>{ text("th", "", "φ") }{ for beliefs.nodes.iter().copied().map(heading) }</tr>
                    { for rows }
                </table>
                { chart(&beliefs.chart) }
            </div>
        </>
    }
}

fn chart(chart: &Chart) -> Html {
    let top = chart.threshold * 1.25;
    let lines = chart.lines.iter().map(|(observer, points)| {
        let mut d = String::new();
        for (age, phi) in points {
            let _ = write!(
                d,
                "{}{:.1} {:.1}",
                if d.is_empty() { 'M' } else { 'L' },
                100.0 * (1.0 - age),
                100.0 * (1.0 - phi / top)
            );
        }
        html! { <path class={hue(*observer)} {d} /> }
    });
    html! {
        <figure class="chart">
            { text("figcaption", "", &chart.title) }
            <div class="scale">
                <span class="bad" ~style="bottom:80%">{ format!("{:.0}", chart.threshold) }</span>
                <span ~style="bottom:0">{ "0" }</span>
            </div>
            <div class="plot">
                <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
                    <path class="threshold" d="M0 20H100" />
                    { for lines }
                </svg>
            </div>
            <div class="axis">{ text("span", "", &chart.since) }{ text("span", "", t!("now")) }</div>
        </figure>
    }
}

fn ownership(ownership: &Ownership) -> Html {
    let largest = ownership.rows.iter().map(|row| row.share).fold(0.01, f64::max);
    let rows = ownership.rows.iter().map(|row| {
        html! {
            <tr class={hue(row.node)}>
                <td>{ chip(row.node) }</td>
                { text("td", "quiet", &row.place) }
                <td class="wide">{ gauge((row.share / largest) as f32) }</td>
                <td class="number">
                    { percent(row.share) }
                    { row.after.map(|after| text("strong", "", &format!(" → {}", percent(after)))) }
                </td>
                { text("td", "quiet number", &row.load) }
            </tr>
        }
    });
    html! { <>{ text("p", "lead", &ownership.lead) }{ table(&[t!("Node"), t!("Rack"), t!("Share of the ring")], &[t!("Owns"), t!("Load")], rows.collect()) }</> }
}

fn history(history: &History, act: &Act) -> Html {
    let lines = history.lines.iter().map(|line| {
        html! {
            <li>
                <button onclick={act.on(Intent::Seek(line.time))}>
                    { text("time", "", &clock(line.shown)) }{ text("span", line.tone.class(), &line.text) }
                </button>
            </li>
        }
    });
    html! { <><div class="statement">{ text("p", "lead", &history.lead) }{ act.button("", None, t!("Check for anomalies"), Intent::Run("check".into())) }</div><ol class="events">{ for lines }</ol></> }
}
