//! The Embed dialog.

use yew::prelude::*;

use super::controls::{Act, text};
use super::share::copy_button;
use crate::view::{Intent, Snippets};

fn snippet(title: &'static str, note: &str, code: String, copy: &'static str, view: &'static str) -> Html {
    html! {
        <section class="snippet">
            { text("h3", "", title) }
            { text("p", "quiet", note) }
            // Keyed, so that the button does not go on saying that it has copied another view.
            <div class="row" key={view}>
                <textarea class="field" readonly=true rows="4" aria-label={title} value={code} />
                { copy_button(copy) }
            </div>
        </section>
    }
}

pub fn snippets(snippets: &Snippets, act: &Act) -> Html {
    let choice = |view| act.toggle("", view, view == snippets.view, Intent::EmbedView(view));
    let element =
        t!("It follows your page's theme and width. To host it yourself, copy Ringside's folder to your site.");
    let iframe = t!("For sites that allow no scripts of your own.");
    html! {
        <>
            <div class="tools views" role="group" aria-label={t!("View")}>{ for Snippets::views().map(choice) }</div>
            { snippet(t!("As an element"), element, snippets.element(), t!("Copy element"), snippets.view) }
            if let Some(code) = snippets.iframe() {
                { snippet(t!("As an iframe"), iframe, code, t!("Copy iframe"), snippets.view) }
            } else {
                { text("p", "warn", t!("This run is too long for an iframe's address.")) }
            }
            { text("strong", "", t!("Both hold everything typed in this run.")) }
            if !snippets.folder.is_empty() {
                <a href={format!("{}ringside-offline.html", snippets.folder)} download="">{ t!("Download Ringside as one file that works offline") }</a>
            }
        </>
    }
}
