//! The console: the transcript, and a prompt with history and multi-line input.

use std::rc::Rc;

use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::controls::{Act, Render, icons, square, text};
use crate::view::{Exchange, Intent, Transcript, is_complete};

/// The most of one statement or result that is laid out.
const LONGEST_TEXT: usize = 100_000;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub transcript: Rc<Transcript>,
    pub act: Act,
}

#[derive(Default)]
pub struct Console {
    field: NodeRef,
    draft: String,
    /// What has been typed, oldest first, and how far back the arrow keys have gone.
    history: Vec<String>,
    recalled: usize,
    /// The draft that was being typed before going back.
    unsent: String,
    large: bool,
}

pub enum Message {
    Edited,
    Key(KeyboardEvent),
    Resize,
}

impl Console {
    /// Tells whether the key was the console's.
    fn press(&mut self, event: &KeyboardEvent, field: &HtmlTextAreaElement, act: &Act) -> bool {
        let on_one_line = !self.draft.contains('\n') || self.recalled > 0;
        match event.key().as_str() {
            _ if event.is_composing() => return false,
            "Enter" if !event.shift_key() && (is_complete(&self.draft) || event.ctrl_key() || event.meta_key()) => {
                let text = std::mem::take(&mut self.draft);
                if !text.trim().is_empty() {
                    self.history.retain(|earlier| *earlier != text);
                    self.history.push(text.clone());
                    act.0.emit(Intent::Type(text));
                }
                self.recalled = 0;
            }
            "ArrowUp" if on_one_line && self.recalled < self.history.len() => self.recall(self.recalled + 1),
            "ArrowDown" if self.recalled > 0 => self.recall(self.recalled - 1),
            _ => return false,
        }
        field.set_value(&self.draft);
        true
    }

    fn recall(&mut self, back: usize) {
        if std::mem::replace(&mut self.recalled, back) == 0 {
            self.unsent = std::mem::take(&mut self.draft);
        }
        self.draft = self.history.get(self.history.len() - back).unwrap_or(&self.unsent).clone();
    }
}

impl Component for Console {
    type Message = Message;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Console {
        Console::default()
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let Some(field) = self.field.cast::<HtmlTextAreaElement>() else { return false };
        match message {
            Message::Edited => (self.draft, self.recalled) = (field.value(), 0),
            Message::Key(event) if self.press(&event, &field, &context.props().act) => event.prevent_default(),
            Message::Key(_) => return false,
            Message::Resize => self.large = !self.large,
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (Props { transcript, act }, link) = (context.props(), context.link());
        let exchange = |exchange: &Rc<Exchange>| html! { <div key={exchange.number}>{ act.part(exchange) }</div> };
        html! {
            <section class={classes!("card", "console", self.large.then_some("large"))} aria-label="Console">
                <div class="follow" tabindex="0" role="log" aria-label="Transcript">
                    <div>{ for transcript.exchanges.iter().map(exchange) }</div>
                </div>
                <div class="prompt">
                    <label for="draft">{ transcript.prompt.trim_end().to_string() }</label>
                    <div class="draft">
                        <div>
                            <pre aria-hidden="true">{ self.draft.clone() }{ "\u{200b}" }</pre>
                            <textarea
                                id="draft"
                                ref={&self.field}
                                aria-label="Console input"
                                placeholder="CQL, nodetool, crash n3 …"
                                spellcheck="false"
                                autocapitalize="off"
                                autocomplete="off"
                                oninput={link.callback(|_| Message::Edited)}
                                onkeydown={link.callback(Message::Key)}
                            />
                        </div>
                    </div>
                    if transcript.is_busy() { { act.button("", None, "Cancel", Intent::Cancel) } }
                    { square("", icons::RESIZE, "Resize the console", link.callback(|_| Message::Resize)) }
                </div>
            </section>
        }
    }
}

fn limited(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}\n… and {} more bytes", &text[..end], text.len() - end),
        None => text.trim_matches('\n').into(),
    }
}

impl Render for Exchange {
    fn render(&self, _: &Act) -> Html {
        let result = self.record.as_ref().filter(|record| !record.text.is_empty());
        html! {
            <>
                <pre class="said">{ limited(&self.input) }{ self.running.then(|| text("span", "quiet", " …")) }</pre>
                { result.map(|record| text("pre", if record.ok { "printed" } else { "bad" }, &limited(&record.text))) }
            </>
        }
    }
}
