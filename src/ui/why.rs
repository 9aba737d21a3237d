//! The card that explains a result.

use web_sys::Element;
use yew::prelude::*;

use super::controls::{Act, Render, chip, icons, text};
use super::panels::table;
use crate::view::words::stamp;
use crate::view::{Holding, Holdings, Intent, Link, Reasoning, Why};

fn link(link: &Link, act: &Act) -> Html {
    let time = link.time;
    let onclick = act.0.reform(move |event: MouseEvent| {
        // On a narrow page the stage is far above.
        let app = event.target_dyn_into::<Element>().and_then(|target| target.closest(".full").ok()?);
        let stage = app.and_then(|app| app.query_selector(".theatre").ok()?);
        stage.filter(|stage| stage.get_bounding_client_rect().bottom() < 0.0).inspect(|stage| stage.scroll_into_view());
        Intent::Revisit(time)
    });
    html! {
        <button class="moment" title={t!("Go to this moment")} {onclick}>
            { text("time", "", &link.clock) }
            if !link.quote.is_empty() { { text("code", "", &link.quote) } }
        </button>
    }
}

fn points(class: &'static str, points: &[Reasoning], act: &Act) -> Html {
    let point = |point: &Reasoning| {
        html! { <li>{ text("p", point.tone.class(), &point.text) }{ point.link.as_ref().map(|moment| link(moment, act)) }</li> }
    };
    html! { <ol {class}>{ for points.iter().map(point) }</ol> }
}

fn holdings(holdings: &Holdings) -> Html {
    let row = |holding: &Holding| {
        let held = match holding.entries.as_deref() {
            None => text("span", "quiet", t!("not running")),
            Some([]) => text("span", "quiet", t!("nothing")),
            Some(entries) => html! { for entry in entries {
                <p>
                    { text("span", "quiet", &entry.place) }{ " " }
                    { text("span", if entry.dead { "mono bad" } else { "mono" }, &entry.value) }{ " " }
                    { text("small", "quiet", &stamp(entry.timestamp)) }
                </p>
            } },
        };
        html! {
            <tr><td>{ chip(holding.node) }</td>{ text("td", "", holding.part) }<td>{ held }</td>{ text("td", "quiet", &holding.places) }</tr>
        }
    };
    html! {
        <>
            { text("h3", "", &holdings.title) }
            { table(&[t!("Replica"), t!("In this read"), t!("Held"), t!("Where")], &[], holdings.replicas.iter().map(row).collect()) }
            { for holdings.rules.iter().map(|rule| text("p", "", rule)) }
        </>
    }
}

impl Render for Why {
    fn render(&self, act: &Act) -> Html {
        html! {
            <section class="card why" aria-label={t!("Why did I get this?")} tabindex="-1">
                <header>
                    { text("h2", "", t!("Why did I get this?")) }
                    <span class={classes!("badge", self.tone.class())}>{ self.outcome.clone() }</span>
                    <span class="spacer" />
                    { act.square("", icons::CLOSE, t!("Close"), Intent::Why(None)) }
                </header>
                <div class="body" tabindex="0" role="group" aria-label={t!("Explanation")}>
                    { link(&self.statement, act) }
                    { points("reasons", &self.reasons, act) }
                    if !self.offers.is_empty() {
                        <div class="tools">
                            { text("h3", "", t!("What if")) }
                            { for self.offers.iter().map(|offer| act.control("", offer)) }
                        </div>
                    }
                    { self.holdings.as_ref().map(holdings) }
                    if !self.steps.is_empty() {
                        { text("h3", "", t!("What the coordinator did")) }
                        { points("deeds", &self.steps, act) }
                    }
                </div>
            </section>
        }
    }
}
