//! The hash lab. A key is a dot at its hash, in its owner's row, so only a key that changes hands moves.

use std::f32::consts::TAU;
use std::fmt::Write;

use yew::prelude::*;

use super::controls::{Act, Render, gauge, hue, icon, icons, text, value_of};
use crate::model::NodeId;
use crate::view::words::{clipped, percent};
use crate::view::{Dials, Intent, Lab, Learn, Side, grouped};

fn colour(node: u32) -> &'static str {
    hue(NodeId(node as u16 + 1))
}

impl Render for Lab {
    fn render(&self, act: &Act) -> Html {
        let (dials, (key, hash, _)) = (self.dials, &self.sought);
        let resize = |class, path, label, nodes: u32| {
            let (allowed, intent) = (1..=Dials::MOST.nodes, Intent::Learn(Learn::Dials(Dials { nodes, ..dials })));
            html! {
                <button {class} disabled={!allowed.contains(&nodes)} onclick={act.on(intent)}>{ icon(path) }{ label }</button>
            }
        };
        // Its stops are the powers of `base`.
        let slider = |label: &'static str, base: u32, read: fn(&mut Dials) -> &mut u32| {
            let [least, now, most] = [Dials::LEAST, dials, Dials::MOST].map(|mut dials| *read(&mut dials));
            let oninput = act.0.reform(move |event: InputEvent| {
                let mut turned = dials;
                *read(&mut turned) = base.saturating_pow(value_of(&event).parse().unwrap_or(0)).clamp(least, most);
                Intent::Learn(Learn::Dials(turned))
            });
            let [min, stop, max] = [least, now, most].map(|number| number.ilog(base).to_string());
            html! {
                <label>
                    { label }
                    <input type="range" {min} {max} value={stop} aria-valuetext={now.to_string()} {oninput} />
                    { text("b", "number", &grouped(now)) }
                </label>
            }
        };
        let oninput = act.0.reform(|event: InputEvent| Intent::Learn(Learn::LookUp(value_of(&event))));
        let change = self.change().unwrap_or_else(|| t!("Add a node, and see how many keys have to move.").into());
        let n = self.sides[0].dots.len();
        let legend = t!("{n} of the keys are drawn. The diamond is “{key}”, whose hash is {hash}.", n, key, hash);
        html! {
            <section class="card lab" aria-label={t!("Hash lab")}>
                <header>
                    <div class="tools">
                        { resize("primary", icons::ADD, t!("Add node"), dials.nodes + 1) }
                        { resize("", icons::REMOVE, t!("Remove node"), dials.nodes - 1) }
                    </div>
                    { slider(t!("Points a node"), 2, |dials| &mut dials.points) }
                    { slider(t!("Keys"), 10, |dials| &mut dials.keys) }
                    <label>
                        { t!("Find a key") }
                        <input class="field" value={key.clone()} {oninput} maxlength="200" spellcheck="false" autocomplete="off" />
                    </label>
                </header>
                <div class="sides" tabindex="0" role="group" aria-label={t!("Comparison")}>
                    { self.side(0, t!("Modulo"), &t!("owner = hash mod {nodes}", nodes = dials.nodes)) }
                    { self.side(1, t!("Ring"), t!("owner = next point")) }
                </div>
                <footer>
                    <p role="status">{ change }</p>
                    { text("p", "quiet", &legend) }
                </footer>
            </section>
        }
    }
}

impl Lab {
    fn side(&self, index: usize, title: &str, rule: &str) -> Html {
        let (side, keys) = (&self.sides[index], self.dials.keys);
        let share = |count: u32| f64::from(count) / f64::from(keys);
        let dot = |class: Classes, place: f32, owner: u32, lane: usize| {
            let style = format!("left:{:.2}%;--row:{owner};--lane:{lane}", place * 100.0);
            html! { <i class={classes!(class, colour(owner))} ~style={style} /> }
        };
        let dots = side.dots.iter().enumerate();
        let dots =
            dots.map(|(index, key)| dot(classes!(key.moved.then_some("moved")), key.place, key.owner, index % 3));
        let rows = (0..).zip(&side.loads).map(|(node, &load)| {
            html! {
                <li class={colour(node)}>
                    { text("span", "chip", &(node + 1).to_string()) }
                    <span class="load">{ text("span", "number", &grouped(load)) }{ gauge(share(load) as f32) }</span>
                </li>
            }
        });
        let moved =
            self.change().map_or("–".into(), |_| format!("{} ({})", grouped(side.moved), percent(share(side.moved))));
        html! {
            <section aria-label={title.to_string()}>
                <h2>{ title.to_string() }{ text("code", "quiet", rule) }</h2>
                { self.circle(side) }
                <dl>
                    { text("dt", "", t!("Keys moved")) }{ text("dd", "", &moved) }
                    { text("dt", "", t!("Fullest node")) }
                    { text("dd", "", &t!("{times}× the average", times = format!("{:.2}", side.spread))) }
                    { text("dt", "", &t!("Key “{key}”", key = clipped(&self.sought.0, 16))) }
                    { text("dd", "", &t!("on node {node}", node = side.owner + 1)) }
                </dl>
                <div class="rows" ~style={format!("--rows:{}", side.loads.len())}>
                    <ul aria-label={t!("Keys on each node")}>{ for rows }</ul>
                    <div class="dots" aria-hidden="true">
                        <>{ for dots }</>
                        { dot(classes!("sought"), self.sought.2, side.owner, 1) }
                    </div>
                </div>
            </section>
        }
    }

    /// All hashes as a circle, with the lowest at the top: keys as ticks, and a ring's ranges and points round them.
    fn circle(&self, side: &Side) -> Html {
        let at = |place: f32, radius: f32| {
            format!("{:.1} {:.1}", radius * libm::sinf(place * TAU), -radius * libm::cosf(place * TAU))
        };
        let paths = (0..self.dials.nodes).map(|node| {
            let [mut ticks, mut arcs, mut points] = <[String; 3]>::default();
            for dot in side.dots.iter().filter(|dot| dot.owner == node) {
                let _ = write!(ticks, "M{}L{}", at(dot.place, 68.0), at(dot.place, 80.0));
            }
            let starts = side
                .points
                .last()
                .map(|(last, _)| last - 1.0)
                .into_iter()
                .chain(side.points.iter().map(|(place, _)| *place));
            for (start, &(end, _)) in starts.zip(&side.points).filter(|(_, (_, owner))| *owner == node) {
                // In halves, since one arc cannot go all the way round.
                let [from, half, to] = [start, (start + end) / 2.0, end].map(|place| at(place, 90.0));
                let _ = write!(arcs, "M{from}A90 90 0 0 1 {half}A90 90 0 0 1 {to}");
                let _ = write!(points, "M{to}h0");
            }
            html! {
                <g class={colour(node)}>
                    <path class="ticks" d={ticks} />
                    <path class="arcs" d={arcs} />
                    if side.points.len() <= 96 { <path class="points" d={points} /> }
                </g>
            }
        });
        html! {
            <svg viewBox="-100 -100 200 200" aria-hidden="true">
                <circle r="74" />
                { for paths }
                <path class="sought" d={format!("M{}m0-5l5 5-5 5-5-5z", at(self.sought.2, 58.0))} />
            </svg>
        }
    }
}
