//! The selected node: its controls, and its commit log, memtable and SSTables.

use std::fmt::Write;

use yew::prelude::*;

use super::controls::{Act, Render, gauge, hue, icons, text};
use crate::view::words::stamp;
use crate::view::{Anatomy, Arrival, Contents, File, Inside, Inspector, Intent, Key, Reach, Shelf};

impl Render for Inspector {
    fn render(&self, act: &Act) -> Html {
        let run = |verb: &str| Intent::Run(format!("{verb} {}", self.node));
        let body = match &self.inside {
            Inside::Anatomy(anatomy) => storage(anatomy, act),
            Inside::Contents(contents) => opened(contents, act),
            Inside::Nothing(reason) => text("p", "empty", reason),
        };
        html! {
            <section class={classes!("card", "inspector", hue(self.node))} aria-label={t!("Selected node")}>
                <header>
                    { text("h2", "chip", &self.node.to_string()) }
                    { text("span", "quiet", &self.summary) }
                    <div class="tools">
                        if self.running {
                            { act.button("", None, t!("Flush"), Intent::Run(format!("nodetool -h {} flush", self.node))) }
                            { act.button("danger", Some(icons::CRASH), t!("Crash"), run("crash")) }
                        } else {
                            { act.button("primary", Some(icons::START), t!("Start"), run("start")) }
                        }
                        { act.button("danger", Some(icons::REMOVE), t!("Remove"), Intent::Remove) }
                        { act.menu(&self.menu) }
                    </div>
                </header>
                // Keyed, so that one node's files do not animate into another's.
                <div class="body" key={self.node.0} tabindex="0" role="group" aria-label={t!("Storage")}>{ body }</div>
            </section>
        }
    }
}

fn term(name: &str, note: &str) -> Html {
    html! { <dt>{ name.to_string() }{ text("small", "", note) }</dt> }
}

fn storage(anatomy: &Anatomy, act: &Act) -> Html {
    let segment = |class: &'static str, key: String, synced: u32, unsynced: u32| {
        let ticks = (0..synced + unsynced).map(|tick| text("i", if tick < synced { "" } else { "unsynced" }, ""));
        html! { <span {class} {key}>{ for ticks }</span> }
    };
    let freed = (0..anatomy.freed).map(|index| segment("segment gone", format!("gone{index}"), 4, 0));
    let segments =
        anatomy.segments.iter().map(|&(id, synced, unsynced)| segment("segment", id.to_string(), synced, unsynced));
    let landing = anatomy.files.iter().position(|file| file.arrival == Some(Arrival::Flushed));
    let frozen = anatomy.frozen.map(|generation| ("frozen", generation));
    let frozen = frozen.or(landing.map(|index| ("frozen sinking", anatomy.files[index].generation)));
    let toward: u32 = anatomy.files.iter().take(landing.unwrap_or(0)).map(|file| file.width + 6).sum();
    html! {
        <dl class="anatomy">
            { term(t!("Commit log"), &anatomy.log_note) }
            <dd>
                { for freed.chain(segments) }
                if anatomy.segments.is_empty() { { text("span", "vacant", anatomy.without_log) } }
            </dd>
            { term(t!("Memtable"), &anatomy.memtable_note) }
            <dd>
                <div class="memtable-box">
                    <ul class="keys">{ for anatomy.keys.iter().map(key) }</ul>
                    { gauge(anatomy.fill) }
                </div>
                if let Some((class, generation)) = frozen {
                    <div {class} ~style={format!("--toward:min(100%,{}px)", toward * 5 / 4)}>
                        { t!("frozen, flushing to nb-{generation}", generation) }
                    </div>
                }
            </dd>
            { term(t!("SSTables"), &anatomy.files_note) }
            <dd class={if anatomy.over_tokens.is_some() { "shelf ranged" } else { "shelf" }}>
                { shelves(anatomy, act) }
                if anatomy.files.is_empty() { { text("span", "vacant", t!("A full memtable is flushed to here.")) } }
            </dd>
            { text("dd", "rule", &anatomy.rule) }
        </dl>
    }
}

fn shelves(anatomy: &Anatomy, act: &Act) -> Html {
    if anatomy.shelves.is_empty() || anatomy.files.is_empty() {
        return anatomy.files.iter().map(|file| sstable(file, act)).collect();
    }
    let shelf = |shelf: &Shelf| {
        let files = shelf.files.iter().filter_map(|(generation, reach)| {
            let file = anatomy.files.iter().find(|file| file.generation == *generation)?;
            Some(if anatomy.over_tokens.is_some() { bar(file, reach, act) } else { sstable(file, act) })
        });
        let rows = shelf.files.iter().map(|(_, reach)| reach.row + 1).max().unwrap_or(1);
        let key = anatomy.over_tokens.flatten().map_or(-10.0, |place| place * 100.0);
        html! {
            <div class="tier">
                <p>{ text("b", "", &shelf.name) }{ " " }{ text("span", "quiet", &shelf.note) }</p>
                <div ~style={format!("--rows:{rows};--key:{key:.1}%")}>{ for files }</div>
            </div>
        }
    };
    html! {
        <>
            { for anatomy.shelves.iter().map(shelf) }
            if anatomy.over_tokens.is_some() {
                <p class="axis">{ text("span", "", t!("lowest token")) }{ text("span", "", t!("highest token")) }</p>
            }
        </>
    }
}

/// An SSTable as the stretch of tokens that it covers.
fn bar(file: &File, reach: &Reach, act: &Act) -> Html {
    let note = if file.damaged { t!("corrupt") } else { file.probe.unwrap_or(&file.summary) };
    let label = format!("nb-{} · {note}", file.generation);
    html! {
        <button
            key={file.generation}
            class={classes!("sstable", file.compacting.then_some("compacting"), file.arrival.is_some().then_some("new"), file.damaged.then_some("bad"))}
            title={label.clone()}
            ~style={format!("left:{:.1}%;width:{:.1}%;--row:{}", reach.from * 100.0, (reach.to - reach.from) * 100.0, reach.row)}
            onclick={act.on(Intent::Open(Some(file.generation)))}
        >
            { text("span", "", &label) }
        </button>
    }
}

fn key(key: &Key) -> Html {
    let class = classes!(key.dead.then_some("dead"), key.marked.then_some("marked"), key.fresh.then_some("fresh"));
    html! { <li {class}>{ key.text.clone() }</li> }
}

fn sstable(file: &File, act: &Act) -> Html {
    let landed = matches!(file.arrival, Some(Arrival::Flushed | Arrival::Streamed));
    let inputs = if let Some(Arrival::Merged(inputs)) = &file.arrival { &inputs[..inputs.len().min(5)] } else { &[] };
    let input = |(place, generation): (usize, &u32)| {
        html! { <b class="input" aria-hidden="true" ~style={format!("--place:{place}")}>{ format!("nb-{generation}") }</b> }
    };
    html! {
        <button
            key={file.generation}
            class={classes!("sstable", landed.then_some("landed"), file.compacting.then_some("compacting"))}
            ~style={format!("min-width:{}px", file.width)}
            onclick={act.on(Intent::Open(Some(file.generation)))}
        >
            { text("b", "", &format!("nb-{}", file.generation)) }
            { if file.damaged { text("strong", "bad", t!("corrupt")) } else { text("span", "quiet", &file.summary) } }
            { file.probe.map_or_else(|| bits(&file.bits, &[]), |answer| text("strong", "", answer)) }
            { for inputs.iter().enumerate().map(input) }
        </button>
    }
}

/// A bloom filter as a strip, with the bits that a key asks about drawn taller.
fn bits(bits: &[bool], asked: &[usize]) -> Html {
    let path = |class: &'static str, wanted: &dyn Fn(usize) -> bool, stroke: &str| {
        let mut d = String::new();
        for position in (0..bits.len()).filter(|&position| wanted(position)) {
            let _ = write!(d, "M{position}.5 {stroke}");
        }
        html! { <path {class} {d} stroke-width="0.62" /> }
    };
    let bar = if asked.is_empty() { "0v10" } else { "0v7" };
    html! {
        <svg class="bits" viewBox={format!("0 0 {} 10", bits.len())} preserveAspectRatio="none" aria-hidden="true">
            { path("", &|position| bits[position], bar) }
            { path("clear", &|position| !bits[position], bar) }
            { path("asked", &|position| asked.contains(&position), "8v2") }
        </svg>
    }
}

fn opened(contents: &Contents, act: &Act) -> Html {
    let rows = contents.rows.iter().map(|(key, entry)| {
        html! {
            <tr>
                { text("td", "mono", key) }
                { text("td", "quiet", &entry.place) }
                { text("td", if entry.dead { "mono bad" } else { "mono" }, &entry.value) }
                { text("td", "quiet number", &stamp(entry.timestamp)) }
            </tr>
        }
    });
    html! {
        <div class="opened">
            <div class="tools">
                { act.square("", icons::BACK, t!("Close the SSTable"), Intent::Open(None)) }
                { text("strong", "mono", &contents.name) }
                { text("span", "lead", &contents.summary) }
            </div>
            { text("p", "lead", &contents.filter_note) }
            { bits(&contents.bits, &contents.asked) }
            { super::panels::table(&[t!("Partition"), t!("Cell"), t!("Value")], &[t!("Written")], rows.collect()) }
            { contents.note.as_ref().map(|note| text("p", "lead", note)) }
        </div>
    }
}
