//! The page's frame: toolbar, stage, caption and transport.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::console::Console;
use super::controls::{Act, Render, gauge, icons, square, text, value_of};
use super::dialog;
use crate::model::Time;
use crate::view::{Busy, Caption, Choice, DialogId, Intent, Milestones, Page, Toolbar, Transport};

#[derive(Properties)]
pub struct AppProps {
    pub page: Page,
    pub services: Rc<Services>,
}

/// The page is handed over only when it has changed.
impl PartialEq for AppProps {
    fn eq(&self, _: &AppProps) -> bool {
        false
    }
}

/// What the page needs from the element around it.
pub struct Services {
    pub act: Act,
    pub stage: NodeRef,
    /// Called once the stage is in the document.
    pub mounted: Callback<()>,
    /// Only the app has a title and a theme switch.
    pub toggle_theme: Option<Callback<MouseEvent>>,
}

// What comes and goes is behind an `if`, which keeps its slot. An `Option` would shift its neighbours, and Yew would
// make them anew: the canvases blank, and the buttons without their focus.
#[component]
pub fn App(AppProps { page, services }: &AppProps) -> Html {
    let (act, mounted) = (&services.act, services.mounted.clone());
    let (frame, has_dialog) = (use_node_ref(), page.dialog.is_some());
    use_effect_with((), move |()| mounted.emit(()));
    use_effect_with((frame.clone(), has_dialog), |(frame, open)| dialog::set_open(frame, *open));
    let (root, question) = (use_node_ref(), page.why.as_ref().map(|why| why.statement.clone()));
    use_effect_with((root.clone(), question), |(root, _)| bring_up(root, ".why"));
    use_effect_with((root.clone(), page.letter.is_some()), |(root, _)| bring_up(root, ".letter"));
    let escape = act.when(|event: KeyboardEvent| (event.key() == "Escape").then_some(Choice::Escape.into()));
    html! {
        <div ref={root} class={classes!("app", page.full.then_some("full"), page.desk.classes())} lang={page.desk.language.tag()} onkeydown={escape}>
            if page.toolbar.is_some() || !page.desk.buttons.is_empty() {
                <div class="top">
                    { services.toggle_theme.as_ref().map(|_| brand()) }
                    { page.desk.tools(act) }
                    if let Some(toolbar) = &page.toolbar { { act.part(toolbar) } }
                    if let Some(bar) = &page.node_bar { { act.part(bar) } }
                    if let Some(toggle) = &services.toggle_theme {
                        <div class="tools last">
                            { act.language_switch(page.desk.language) }
                            { square("", icons::THEME, t!("Switch theme"), toggle.clone()) }
                        </div>
                    }
                </div>
            }
            if let Some(card) = &page.desk.card { { act.part(card) } }
            if let Some(lab) = &page.desk.lab { { act.part(lab) } }
            <div class="column">
                <section class="card theatre" aria-label={t!("Cluster")}>
                    if let Some((seats, notes)) = &page.stage {
                        <div class="stage" ref={&services.stage}><canvas /><canvas /><canvas />{ act.part(seats) }</div>
                        { act.part(notes) }
                    }
                    { act.part(&page.caption) }
                    if let Some(letter) = &page.letter { { act.part(letter) } }
                </section>
                if let Some(step) = &page.step { { act.part(step) } }
                { act.part(&page.transport) }
            </div>
            <div class="column">
                <>{ for page.panels.iter().map(|panel| act.part(panel)) }</>
                if let Some(why) = &page.why { { act.part(why) } }
                if let Some(inspector) = &page.inspector { { act.part(inspector) } }
                if let Some(transcript) = &page.console {
                    <Console transcript={transcript.clone()} act={act.clone()} language={page.desk.language} />
                }
            </div>
            <div class="notices">
                if let Some(alert) = &page.alert { { notice(alert, act) } }
                if let Some(busy) = &page.busy { { progress(busy, act) } }
            </div>
            { dialog::frame(&frame, page.dialog.as_ref().map(|dialog| act.part(dialog)), act) }
        </div>
    }
}

fn notice(alert: &Caption, act: &Act) -> Html {
    html! {
        <div class="card alert">
            <p role="alert">{ alert.text.clone() }</p>
            if let Some(offer) = &alert.offer { { act.control("primary", offer) } }
            { act.square("", icons::CLOSE, t!("Dismiss"), Intent::Dismiss) }
        </div>
    }
}

fn progress(busy: &Busy, act: &Act) -> Html {
    html! {
        <div class="card busy">
            <div>
                <p role="status">{ busy.title }</p>
                { text("p", "quiet", &busy.detail) }
                if let Some(share) = busy.share { { gauge(share) } }
            </div>
            { act.button("", None, t!("Cancel"), Intent::Cancel) }
        </div>
    }
}

/// Gives the focus to a card that has just opened. On a narrow page it may be out of sight of what opened it.
fn bring_up(root: &NodeRef, selector: &str) {
    let card = root.cast::<HtmlElement>().and_then(|root| root.query_selector(selector).ok().flatten());
    card.inspect(|card| drop(card.unchecked_ref::<HtmlElement>().focus()));
}

fn brand() -> Html {
    let arcs = [
        ("hue0", "M15 3.5a9 9 0 015.9 10.1"),
        ("hue1", "M17.9 18.8a9 9 0 01-11.8 0"),
        ("hue2", "M3.1 13.6A9 9 0 019 3.5"),
    ];
    html! {
        <h1 class="brand">
            <svg viewBox="0 0 24 24" aria-hidden="true">{ for arcs.map(|(class, d)| html! { <path {class} {d} /> }) }</svg>
            { "Ringside" }
        </h1>
    }
}

impl Render for Toolbar {
    fn render(&self, act: &Act) -> Html {
        let oninput = act.0.reform(|event: InputEvent| Intent::Key(value_of(&event)));
        html! {
            <>
                if self.can_add {
                    <div class="tools">{ act.button("primary", Some(icons::ADD), t!("Add node"), Intent::AddNode) }</div>
                }
                if let Some(key) = &self.key {
                <div class="tools requests">
                    <label class="key">
                        { t!("Key") }
                        <input value={key.clone()} {oninput} maxlength="200" spellcheck="false" autocapitalize="off" autocomplete="off" />
                    </label>
                    { act.button("", Some(icons::WRITE), t!("Write"), Intent::Write) }
                    { act.button("", Some(icons::READ), t!("Read"), Intent::Read) }
                    { act.menu(&self.consistency) }
                </div>
                }
                if !self.menus.is_empty() {
                    <div class="tools menus">
                        { for self.menus.iter().map(|menu| act.menu(menu)) }
                        { act.button("", Some(icons::SHARE), t!("Share"), Intent::Dialog(Some(DialogId::Share))) }
                    </div>
                }
            </>
        }
    }
}

impl Render for Caption {
    fn render(&self, act: &Act) -> Html {
        html! {
            <div class="caption">
                <p role="status">{ self.text.clone() }</p>
                { self.offer.as_ref().map(|offer| act.control("", offer)) }
            </div>
        }
    }
}

impl Render for Transport {
    fn render(&self, act: &Act) -> Html {
        let end = self.end;
        let oninput = act.0.reform(move |event: InputEvent| {
            let share = value_of(&event).parse().unwrap_or(0) as i64;
            Intent::Seek(Time(end.0 * share / 1000))
        });
        let onkeydown = act.when(|event: KeyboardEvent| {
            let forward = ["PageDown", "PageUp"].iter().position(|key| *key == event.key())? == 1;
            event.prevent_default();
            Some(Choice::Jump(forward).into())
        });
        let (path, label) = if self.playing { (icons::PAUSE, t!("Pause")) } else { (icons::PLAY, t!("Play")) };
        html! {
            <div class="card transport" role="group" aria-label={t!("Time")}>
                { act.square("primary", path, label, Intent::Play(!self.playing)) }
                { act.square("", icons::STEP_BACK, t!("Step back"), Intent::StepBack) }
                { act.square("", icons::STEP, t!("Step"), Intent::Step) }
                if self.can_undo { { act.button("", Some(icons::UNDO), t!("Undo"), Intent::Undo) } }
                if self.can_redo { { act.button("", Some(icons::REDO), t!("Redo"), Intent::Redo) } }
                if self.can_suppose { { act.button("", Some(icons::FORK), t!("What if"), Intent::Dialog(Some(DialogId::WhatIf))) } }
                <div class="timeline">
                    <input
                        type="range"
                        max="1000"
                        aria-label={t!("Timeline")}
                        aria-valuetext={self.clock.clone()}
                        value={self.played.to_string()}
                        ~style={format!("--played:{}%;--reached:{}%", f32::from(self.played) / 10.0, f32::from(self.reached) / 10.0)}
                        {oninput}
                        {onkeydown}
                    />
                    { act.part(&self.marks) }
                </div>
                { text("time", "clock", &self.clock) }
                { act.menu(&self.speed) }
            </div>
        }
    }
}

impl Render for Milestones {
    fn render(&self, act: &Act) -> Html {
        let marks = self.0.iter().map(|(place, mark)| {
            let class = classes!("mark", mark.kind.class(), mark.colour.name());
            let style = format!("left:{}%", f32::from(*place) / 10.0);
            html! { <i {class} title={mark.text.clone()} ~style={style} onclick={act.on(Intent::Seek(mark.time))} /> }
        });
        // The History panel has the same events as buttons.
        html! { <div class="marks" aria-hidden="true">{ for marks }</div> }
    }
}
