//! The tabbed panels.

use yew::prelude::*;

use super::charts;
use super::controls::{Act, Render, chip, gauge, hue, icons, select, text, value_of};
use crate::model::Consistency;
use crate::view::words::{Tone, clock, percent, stamp};
use crate::view::{
    Choice, Control, Filter, Handoff, History, Intent, Levels, NodeShare, Ownership, Panel, Statements, Tab, Tabs,
    Versions,
};

impl Render for Tabs {
    fn render(&self, act: &Act) -> Html {
        let tab = |&(tab, _): &(Tab, &str)| act.toggle("", tab.title(), tab == self.tab, Intent::Tab(tab));
        let body = match &self.panel {
            Panel::Empty(hint, way) => html! { <div class="empty">{ text("p", "", hint) }{ offer(way, act) }</div> },
            Panel::Request(sequence) => charts::request(sequence, act),
            Panel::Replicas(versions) => replicas(versions),
            Panel::Levels(promises) => levels(promises, act),
            Panel::Gossip(beliefs) => charts::gossip(beliefs, act),
            Panel::Ownership(shares) => ownership(shares, act),
            Panel::Hints(handoff) => hints(handoff, act),
            Panel::Repair(trees, way) => charts::trees(trees, offer(way, act), act),
            Panel::Clients(statements) => clients(statements, act),
            Panel::Latency(latency) => charts::latency(latency),
            Panel::History(events) => history(events, act),
        };
        html! {
            <section class={classes!("card", "panel", self.enlarged.then_some("large"))} aria-label={self.tab.title()}>
                if self.tabbed {
                    <header class="tabs">
                        <div class="pills" role="group" aria-label={t!("Panels")}>{ for Tab::ALL.iter().map(tab) }</div>
                        { act.square("", icons::RESIZE, t!("Resize the panel"), Choice::Enlarge(!self.enlarged).into()) }
                    </header>
                }
                <div class="body" key={self.tab as u8} tabindex="0" role="group" aria-label={t!("Panel")}>{ body }</div>
            </section>
        }
    }
}

fn offer(offer: &Option<Control>, act: &Act) -> Html {
    offer.iter().map(|offer| act.control("", offer)).collect()
}

/// A large figure, and what it is.
pub fn figure(value: &str, name: &str, tone: Tone) -> Html {
    html! { <p class="readout">{ text("strong", tone.class(), value) }{ text("span", "quiet", name) }</p> }
}

/// The columns of `figures` come last, and are set to the right.
pub fn table(headings: &[&str], figures: &[&str], rows: Vec<Html>) -> Html {
    let headings = headings.iter().map(|heading| text("th", "", heading));
    let figures = figures.iter().map(|heading| text("th", "number", heading));
    html! { <table><thead><tr>{ for headings.chain(figures) }</tr></thead><tbody>{ for rows }</tbody></table> }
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
            <p class="lead">{ versions.overlap.clone() }{ " " }{ text("span", "sum", &versions.sum) }</p>
        </>
    }
}

fn levels(levels: &Levels, act: &Act) -> Html {
    let side = |side: usize, label: &'static str, offered: fn(&Consistency) -> bool| {
        let onchange =
            act.when(move |event: Event| Some(Choice::Level(side, Consistency::parse(&value_of(&event))?).into()));
        let mut names =
            Consistency::LEVELS.into_iter().filter(offered).map(|level| (level.to_string(), level.to_string()));
        let cell = |(_, reached): &(_, [bool; 2])| match reached {
            [true, true] => text("b", "shared", ["W", "R"][side]),
            _ if reached[side] => text("b", "reached", ["W", "R"][side]),
            _ => text("b", "", ""),
        };
        html! { <>{ select(label, &mut names, levels.chosen[side].name(), onchange) }<div>{ for levels.replicas.iter().map(cell) }</div></> }
    };
    let rows = levels.rows.iter().map(|row| {
        html! {
            <tr class={levels.chosen.contains(&row.level).then_some("chosen")}>
                { text("td", "mono", row.level.name()) }
                { text("td", "wrap", &row.needs) }
                { text("td", "wrap", &row.survives) }
                { if row.met { text("td", "number good", t!("✓ met")) } else { text("td", "number bad", t!("✗ fails")) } }
            </tr>
        }
    });
    html! {
        <div class="levels">
            <div>
                <div class="overlap">
                    { text("span", "quiet", t!("At worst")) }
                    <div>{ for levels.replicas.iter().map(|(node, _)| text("span", hue(*node), &node.to_string())) }</div>
                    { side(0, t!("Write at"), |level| !level.is_serial()) }
                    { side(1, t!("Read at"), |level| *level != Consistency::Any) }
                </div>
                { figure(&levels.sum, &levels.verdict, levels.tone) }
            </div>
            { table(&[t!("Level"), t!("Needs"), t!("Can lose")], &[t!("Now")], rows.collect()) }
        </div>
    }
}

impl Render for NodeShare {
    fn render(&self, act: &Act) -> Html {
        let [share, load] = self.bars.map(|bar| html! { <td class="wide">{ gauge(f32::from(bar) / 100.0) }</td> });
        html! {
            <tr class={hue(self.node)}>
                <td><button class="bare" tabindex="-1" aria-label={t!("Select {node}", node = self.node)} onclick={act.on(Intent::Select(self.node))}>{ chip(self.node) }</button></td>
                { text("td", "quiet", &self.place) }
                <td class="number">
                    { percent(self.share) }
                    { self.after.map(|after| text("strong", "", &format!(" → {}", percent(after)))) }
                </td>
                { share }
                { text("td", "quiet number", &self.load) }
                { load }
            </tr>
        }
    }
}

fn ownership(ownership: &Ownership, act: &Act) -> Html {
    let headings = [t!("Node"), t!("Rack"), t!("Owns"), t!("Share of the ring"), t!("Load"), t!("Data on disk")];
    let rows = ownership.rows.iter().map(|row| act.part(row)).collect();
    html! { <>{ text("p", "lead", &ownership.lead) }<div class="shares">{ table(&headings, &[], rows) }</div></> }
}

fn hints(handoff: &Handoff, act: &Act) -> Html {
    let targets = handoff.targets.iter().map(|owed| {
        let holder = |(node, count): &(_, u32)| html! { <span>{ chip(*node) }{ text("span", "quiet", &format!(" {count}")) }</span> };
        let hint = |(age, write): &(String, String)| html! { <li>{ text("time", "quiet", age) }{ text("code", "", write) }</li> };
        html! {
            <div class={classes!("owed", hue(owed.node))}>
                <div class="statement">
                    <p>{ chip(owed.node) }{ " " }{ plural!("is owed {n} hint", "is owed {n} hints", n = owed.total) }</p>
                    { offer(&owed.offer, act) }
                </div>
                <div class="window">{ gauge(owed.window.0) }{ text("small", "quiet", &owed.window.1) }</div>
                { text("p", owed.tone.class(), &owed.state) }
                if owed.total > 0 {
                    <div class="holders">
                        { text("span", "quiet", t!("Kept on")) }{ for owed.holders.iter().map(holder) }
                        if owed.others > 0 { { text("span", "quiet", &t!("and {n} more", n = owed.others)) } }
                    </div>
                    <ul>{ for owed.oldest.iter().map(hint) }</ul>
                }
            </div>
        }
    });
    html! { <>{ text("p", "lead", &handoff.lead) }{ for targets }</> }
}

fn clients(statements: &Statements, act: &Act) -> Html {
    let filters = [
        (Filter::Notable, t!("Yours and failed")),
        (Filter::Anomalies, t!("Anomalies")),
        (Filter::Key, t!("This key")),
        (Filter::All, t!("All")),
    ];
    let filter = |(filter, label)| act.toggle("", label, filter == statements.filter, Choice::Filter(filter).into());
    let rows = statements.rows.iter().map(|told| {
        html! {
            <li key={told.ticket.0} class={told.anomaly.is_some().then_some("anomalous")}>
                <button onclick={act.on(Intent::Seek(told.time))}>
                    { text("time", "", &told.clock) }
                    <span class="told">
                        { text("code", "", &told.text) }
                        <span>{ text("b", told.tone.class(), &told.result) }{ text("small", "quiet", &told.details) }</span>
                        if let Some((name, cause)) = &told.anomaly {
                            <span>{ text("b", "bad", &format!("▲ {name}")) }{ cause.clone() }</span>
                        }
                    </span>
                </button>
                if told.is_explicable { { act.button("", None, t!("Why?"), Intent::Why(Some(told.ticket))) } }
            </li>
        }
    });
    html! {
        <>
            <div class="pills">{ for filters.map(filter) }</div>
            <ol class="events">{ for rows }</ol>
            { text("p", "lead", statements.note) }
        </>
    }
}

fn history(history: &History, act: &Act) -> Html {
    let lines = history.lines.iter().enumerate().map(|(index, line)| {
        html! {
            <li class={classes!((index < history.ahead).then_some("ahead"), (index + 1 == history.ahead).then_some("next"))}>
                <button onclick={act.on(Intent::Seek(line.time))}>
                    { text("time", "", &clock(line.shown)) }
                    <i class={classes!("mark", line.kind.class(), line.colour.name())} />
                    { text("span", line.tone.class(), &line.text) }
                </button>
            </li>
        }
    });
    html! {
        <>
            <div class="statement">{ text("p", "lead", &history.lead) }{ act.button("", None, t!("Check for anomalies"), Intent::Run("check".into())) }</div>
            <ol class="events">{ for lines }</ol>
        </>
    }
}
