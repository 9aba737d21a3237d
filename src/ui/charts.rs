//! The panels that are drawings: the sequence diagram, the gossip matrix, Merkle trees and charts.

use std::fmt::Write;

use yew::prelude::*;

use super::controls::{Act, chip, hue, text};
use super::panels::{figure, table};
use crate::model::NodeId;
use crate::sim::Party;
use crate::view::words;
use crate::view::{Arrow, Belief, BeliefMap, Beliefs, Chart, Choice, Intent, Latency, Matrix, Sequence, Trees};

fn party_class(party: Party) -> &'static str {
    if let Party::Node(node) = party { hue(node) } else { "ink" }
}

fn path(class: &'static str, d: String) -> Html {
    html! { <path {class} {d} /> }
}

/// Paths stretched over their box, from a grid of this size.
fn drawing(width: usize, height: usize, paths: Html) -> Html {
    html! { <svg viewBox={format!("0 0 {width} {height}")} preserveAspectRatio="none" aria-hidden="true">{ paths }</svg> }
}

pub fn request(sequence: &Sequence, act: &Act) -> Html {
    // One more row, which the messages still in flight are heading for.
    let (lanes, rows) = (sequence.lanes.len(), sequence.steps.len() + 1);
    let open = |hop| act.on(Choice::Message(Some(hop)).into());
    let class = |arrow: &Arrow| {
        classes!(party_class(arrow.owner), arrow.reply.then_some("reply"), arrow.lost.then_some("lost"))
    };
    let shaft = |arrow: &Arrow| {
        let d =
            format!("M{} {}L{:.2} {:.2}", arrow.from.0 + 0.5, arrow.from.1 + 0.5, arrow.to.0 + 0.5, arrow.to.1 + 0.5);
        html! { <g class={class(arrow)} onclick={open(arrow.hop)}>{ path("", d.clone()) }{ path("reach", d) }</g> }
    };
    let head = |arrow: &Arrow| {
        let [x, y] = [(arrow.to.0 + 0.5) / lanes as f32, (arrow.to.1 + 0.5) / rows as f32].map(|share| share * 100.0);
        let (label, style) = (arrow.hop.label(), format!("left:{x:.1}%;top:{y:.2}%"));
        html! { <button class={class(arrow)} aria-label={label.clone()} title={label} ~style={style} onclick={open(arrow.hop)} /> }
    };
    let steps = sequence.steps.iter().map(|step| {
        html! {
            <li class={step.heading.then_some("phase")} title={step.text.clone()} onclick={step.hop.map(open)}>
                { text("time", "", &step.time) }{ text("span", step.tone.class(), &step.text) }
            </li>
        }
    });
    let guides = path("lane", (0..lanes).map(|lane| format!("M{lane}.5 0V{rows}")).collect());
    html! {
        <>
            <div class="statement">
                { text("code", "quiet", &sequence.statement) }
                <span class={classes!("badge", sequence.tone.class())}>{ sequence.outcome.clone() }</span>
            </div>
            <div class={classes!("sequence", (lanes > 5).then_some("crowded"))}>
                <ul class="lanes">{ for sequence.lanes.iter().map(|&party| text("li", party_class(party), &words::party(party))) }</ul>
                <div class="follow" tabindex="0" role="group" aria-label={t!("Steps of the request")}>
                    <div><div class="rows">
                        <ol class="steps">{ for steps }</ol>
                        <div class="arrows">
                            { drawing(lanes, rows, [guides].into_iter().chain(sequence.arrows.iter().map(shaft)).collect()) }
                            { for sequence.arrows.iter().map(head) }
                        </div>
                    </div></div>
                </div>
            </div>
        </>
    }
}

fn figures(nodes: &[NodeId], rows: &[Vec<Belief>]) -> Html {
    let heading = |node: &NodeId| text("th", hue(*node), &node.to_string());
    let cell = |belief: &Belief| match belief {
        Belief::Own => text("td", "", "·"),
        Belief::Unknown => text("td", "", "?"),
        Belief::Absent => text("td", "", "–"),
        Belief::Up(phi) | Belief::Suspect(phi) => text("td", belief.class(), &format!("{phi:.1}")),
        Belief::Down => text("td", "down", "DN"),
    };
    let rows =
        nodes.iter().zip(rows).map(|(node, row)| html! { <tr>{ heading(node) }{ for row.iter().map(cell) }</tr> });
    html! { <table class="matrix"><tr>{ text("th", "", "φ") }{ for nodes.iter().map(heading) }</tr>{ for rows }</table> }
}

fn legend(entries: &mut dyn Iterator<Item = (&'static str, &'static str)>) -> Html {
    let entry = |(class, name)| html! { <li>{ text("i", class, "") }{ name }</li> };
    html! { <ul class="swatches">{ for entries.map(entry) }</ul> }
}

fn map(map: &BeliefMap) -> Html {
    let kinds = [("down", t!("down")), ("suspect", t!("suspect")), ("blank", t!("no opinion")), ("up", t!("up"))];
    let layer = |&(class, _): &(&'static str, &str)| {
        let (mut d, height) = (String::new(), if class == "suspect" { ".6" } else { "1" });
        for (row, column, length, _) in map.runs.iter().filter(|run| run.3 == class) {
            let _ = write!(d, "M{column} {row}h{length}v{height}h-{length}z");
        }
        path(class, d)
    };
    let seams = map.seams.iter().map(|seam| format!("M{seam} 0v{size}M0 {seam}h{size}", size = map.size)).collect();
    html! {
        <figure class="map">
            { drawing(map.size, map.size, kinds[..3].iter().map(layer).chain([path("seam", seams)]).collect()) }
            { legend(&mut kinds.into_iter()) }
        </figure>
    }
}

pub fn gossip(beliefs: &Beliefs, act: &Act) -> Html {
    let (matrix, doubts) = match &beliefs.matrix {
        Matrix::Figures(nodes, rows) => (figures(nodes, rows), None),
        Matrix::Map(large) => (map(large), Some(large)),
    };
    let doubt = |(node, counts): &(NodeId, [usize; 3])| {
        let name =
            html! { <td><button class="bare" onclick={act.on(Intent::Select(*node))}>{ chip(*node) }</button></td> };
        html! { <tr>{ name }{ for counts.iter().map(|count| text("td", "number", &count.to_string())) }</tr> }
    };
    let headings = [t!("marked down by"), t!("suspected by"), t!("trusted by")];
    html! {
        <>
            <p class="lead">{ doubts.map(|map| text("strong", "", &format!("{} ", map.verdict))) }{ beliefs.lead }</p>
            <div class="beliefs">{ matrix }{ chart(&beliefs.chart) }</div>
            if let Some(map) = doubts.filter(|map| !map.doubts.is_empty()) {
                { table(&[t!("Node")], &headings, map.doubts.iter().map(doubt).collect()) }
            }
        </>
    }
}

fn chart(chart: &Chart) -> Html {
    let lines = chart.series.iter().map(|series| {
        let mut d = String::new();
        for stroke in &series.strokes {
            // The first point comes twice, so that a lone one is a dot.
            for (index, (x, y)) in stroke.iter().take(1).chain(stroke).enumerate() {
                let _ = write!(
                    d,
                    "{}{} {}",
                    if index == 0 { 'M' } else { 'L' },
                    (x * 600.0) as i32,
                    ((1.0 - y) * 1000.0) as i32
                );
            }
        }
        path(series.class, d)
    });
    let grid =
        path("grid", chart.ticks.iter().map(|(y, _)| format!("M0 {}h600", ((1.0 - y) * 1000.0) as i32)).collect());
    let tick = |(y, label): &(f32, String)| html! { <span ~style={format!("bottom:{:.0}%", y * 100.0)}>{ label.clone() }</span> };
    let named = chart.series.iter().filter(|series| !series.name.is_empty());
    html! {
        <figure class="chart">
            <figcaption>{ chart.title.clone() }{ legend(&mut named.map(|series| (series.class, series.name))) }</figcaption>
            <div class="scale">{ for chart.ticks.iter().map(tick) }</div>
            <div class="plot">{ drawing(600, 1000, [grid].into_iter().chain(lines).collect()) }</div>
            <div class="axis">{ text("span", "", &chart.since) }{ text("span", "", t!("now")) }</div>
        </figure>
    }
}

pub fn latency(latency: &Latency) -> Html {
    html! {
        <>
            <div class="readouts">{ for latency.figures.iter().map(|(name, value, tone)| figure(value, name, *tone)) }</div>
            <div class="charts">{ for latency.charts.iter().map(chart) }</div>
        </>
    }
}

/// One tree grows down from its root and the other up, so that their leaves meet.
pub fn trees(trees: &Trees, offer: Html, act: &Act) -> Html {
    let shown = &trees.comparisons[trees.shown];
    let tree = |side: usize| {
        let level = |(depth, hashes): (usize, &Vec<([u16; 2], bool)>)| {
            let cell = |(index, (hash, same)): (usize, &([u16; 2], bool))| {
                // Below a hash that matches, nothing is looked at.
                let is_reached = depth == 0 || !shown.levels[depth - 1][index / 2].1;
                let class = if !*same {
                    "differs"
                } else if is_reached {
                    "same"
                } else {
                    ""
                };
                let digits = format!("{}{:04x}", if *same { "" } else { "≠ " }, hash[side]);
                text(
                    "span",
                    class,
                    if hashes.len() <= 8 && is_reached {
                        &digits
                    } else if *same {
                        ""
                    } else {
                        "≠"
                    },
                )
            };
            html! { <div>{ for hashes.iter().enumerate().map(cell) }</div> }
        };
        html! { <>{ chip(shown.pair[side]) }<div class="tree">{ for shown.levels.iter().enumerate().map(level) }</div></> }
    };
    let pairs = trees.comparisons.iter().enumerate().rev().map(|(index, one)| {
        let label = format!("{} {} {}", one.pair[0], if one.differing > 0 { "≠" } else { "=" }, one.pair[1]);
        let class = if one.differing > 0 { "bad" } else { "quiet" };
        act.toggle(class, &label, index == trees.shown, Choice::Comparison(one.time, one.pair).into())
    });
    html! {
        <>
            <div class="statement">{ text("p", "lead", &trees.lead) }{ offer }</div>
            <div class="pills scrolling" role="group" aria-label={t!("Comparisons")}>{ for pairs }</div>
            <div class="trees" role="img" aria-label={t!("The trees of {nodes}", nodes = words::nodes(&shown.pair))}>{ tree(0) }{ tree(1) }</div>
            { text("p", "lead", &shown.summary()) }
        </>
    }
}
