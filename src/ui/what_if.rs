//! The "What if" dialog.

use yew::prelude::*;

use super::controls::{Act, gauge, text, value_of};
use super::panels::table;
use crate::session::Change;
use crate::view::{Comparison, Control, Intent, Pair, WhatIfForm};

fn comparison(comparison: &Comparison, act: &Act) -> Html {
    let row = |pair: &Pair| {
        html! {
            <tr class={pair.differs.then_some("differs")}>
                { text("td", if pair.is_statement { "mono" } else { "" }, &pair.subject) }
                { for pair.outcomes.iter().map(|(outcome, tone)| text("td", tone.class(), outcome)) }
            </tr>
        }
    };
    html! {
        <>
            { table(&[t!("Statement"), t!("As it happened"), t!("With the change")], &[], comparison.rows.iter().map(row).collect()) }
            <div class="tools">{ act.button("primary", None, t!("Go on from the changed run"), Intent::GoOn) }</div>
        </>
    }
}

pub fn what_if(form: &WhatIfForm, act: &Act) -> Html {
    let intents: Vec<Intent> = form.moments.iter().map(|(control, _)| control.intent.clone()).collect();
    let onchange = act.0.reform(move |event: Event| intents[value_of(&event).parse().unwrap_or(0)].clone());
    let option = |(index, (control, chosen)): (usize, &(Control, bool))| {
        html! { <option value={index.to_string()} selected={*chosen}>{ control.label.clone() }</option> }
    };
    let choice = |(control, chosen): &(Control, bool)| act.toggle("", &control.label, *chosen, control.intent.clone());
    let moment = form.moment;
    let typed = act.0.reform(move |event: Event| Intent::Suppose(moment, Some(Change::Insert(value_of(&event)))));
    let groups = form.changes.iter().enumerate().map(|(index, (name, choices))| {
        html! {
            <>
                { text("span", "quiet", name) }
                <div class="tools" role="group" aria-label={name.clone()}>
                    { for choices.iter().map(choice) }
                    if index + 1 == form.changes.len() {
                        <input class="field" aria-label={t!("Any statement to put in")} placeholder={t!("or any statement")} spellcheck="false" onchange={typed.clone()} />
                    }
                </div>
            </>
        }
    });
    let status = match (&form.comparison, form.progress) {
        (Some(comparison), _) => text("strong", "", &comparison.verdict),
        (_, Some(progress)) => html! { <>{ t!("Playing both runs") }{ gauge(f32::from(progress) / 100.0) }</> },
        _ => text("span", "quiet", t!("Change one thing. Everything that was run after that moment is run again.")),
    };
    html! {
        <div class="what-if">
            <div class="options">
                <label class="quiet" for="moment">{ t!("From") }</label>
                <select id="moment" class="field" {onchange}>{ for form.moments.iter().enumerate().map(option) }</select>
                { for groups }
            </div>
            <p role="status">{ status }</p>
            { form.comparison.as_ref().map(|both| comparison(both, act)) }
        </div>
    }
}
