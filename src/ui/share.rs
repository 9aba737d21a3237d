//! The Share dialog.

use gloo::utils::document;
use wasm_bindgen::JsCast;
use web_sys::{HtmlDocument, HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::controls::{Act, text};
use super::picker;
use crate::view::{DialogId, Intent, Share};

/// Copies the field just before it. The Clipboard API would need a secure page, which a classroom's server is not.
pub fn copy_button(label: &'static str) -> Html {
    let onclick = |event: MouseEvent| {
        let button: HtmlElement = event.target_unchecked_into();
        // A textarea has the same method.
        button.previous_element_sibling().inspect(|field| field.unchecked_ref::<HtmlInputElement>().select());
        if document().unchecked_into::<HtmlDocument>().exec_command("copy") == Ok(true) {
            button.first_child().inspect(|label| label.set_node_value(Some(t!("Copied"))));
        }
    };
    html! { <button class="primary" aria-live="polite" {onclick}>{ label }</button> }
}

pub fn share(share: &Share, act: &Act) -> Html {
    html! {
        <>
            if let Some(link) = &share.link {
                <div class="row">
                    <input class="field" readonly=true aria-label={t!("Link")} value={link.clone()} />
                    { copy_button(t!("Copy link")) }
                </div>
                <p>
                    { text("strong", "", t!("The link holds everything typed in this run.")) }{ " " }
                    { t!("Of a password it holds a salted hash. The run is in the address itself, and no server sees it.") }
                </p>
            }
            { text("p", if share.link.is_some() { "quiet" } else { "warn" }, &share.remark) }
            <div class="tools">
                { act.button(if share.link.is_some() { "" } else { "primary" }, None, t!("Save as a file"), Intent::Save) }
                <button onclick={picker::open}>{ t!("Open a file") }</button>
                { picker::field(false, act, Intent::OpenRun) }
                { act.button("", None, t!("Embed"), Intent::Dialog(Some(DialogId::Embed))) }
                { act.button("", None, t!("Save a picture"), Intent::SavePicture) }
            </div>
            if !share.kept.is_empty() {
                { text("h3", "", t!("Other runs kept in this browser")) }
                <div class="tools">{ for share.kept.iter().map(|run| act.control("", run)) }</div>
            }
        </>
    }
}
