//! The frame of every dialog. The browser's own `<dialog>` holds the focus, and gives it back on closing.

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::controls::{Act, Render, icons};
use super::share::share;
use super::snippets::snippets;
use super::what_if::what_if;
use crate::view::{Dialog, Intent};

impl Render for Dialog {
    fn render(&self, act: &Act) -> Html {
        let (title, body) = match self {
            Dialog::Learn(catalogue) => (t!("Learn"), catalogue.render(act)),
            Dialog::WhatIf(form) => (t!("What if"), what_if(form, act)),
            Dialog::Embed(content) => (t!("Embed this run"), snippets(content, act)),
            Dialog::Sheet(form) => (form.title, super::sheet::sheet(form, act)),
            Dialog::Share(content) => (t!("Share this run"), share(content, act)),
        };
        html! {
            <div class="card">
                <header>
                    <h2 id="dialog-title">{ title }</h2>
                    { act.square("", icons::CLOSE, t!("Close"), Intent::Dialog(None)) }
                </header>
                <div class="content">{ body }</div>
            </div>
        }
    }
}

/// It stays in the page while closed, because only closing it returns the focus.
pub fn frame(node: &NodeRef, content: Option<Html>, act: &Act) -> Html {
    html! {
        <dialog ref={node} aria-labelledby="dialog-title" closedby="any" onclose={act.on(Intent::Dialog(None))}>{ content }</dialog>
    }
}

pub fn set_open(node: &NodeRef, open: bool) {
    match node.cast::<HtmlDialogElement>() {
        Some(dialog) if open => drop(dialog.show_modal()),
        Some(dialog) => dialog.close(),
        None => {}
    }
}
