//! The console: the transcript, and a prompt with history, completion, multi-line input and files.

use std::rc::Rc;

use wasm_bindgen::{JsValue, closure::Closure};
use web_sys::{FileList, HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::controls::{Act, Render, icons, square, text};
use crate::shell::{Style, highlight, is_unfinished};
use crate::view::{Exchange, Intent, Transcript};

/// The most of one statement or result that is laid out.
const LONGEST_TEXT: usize = 100_000;
const LONGEST_COLOURED: usize = 4_000;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub transcript: Rc<Transcript>,
    pub act: Act,
}

#[derive(Default)]
pub struct Console {
    field: NodeRef,
    picker: NodeRef,
    draft: String,
    /// What has been typed, oldest first, and how far back the arrow keys have gone.
    history: Vec<String>,
    recalled: usize,
    /// The draft that was being typed before going back.
    unsent: String,
    /// What Tab found, until the next edit.
    choices: String,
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
            "Enter"
                if !event.shift_key()
                    && (!is_unfinished(&self.draft) || self.draft.ends_with('\n') || event.ctrl_key()) =>
            {
                let text = std::mem::take(&mut self.draft);
                if !text.trim().is_empty() {
                    self.history.retain(|earlier| *earlier != text);
                    self.history.push(text.clone());
                    act.0.emit(Intent::Type(text));
                }
                self.recalled = 0;
            }
            // With nothing to complete, Tab moves the focus as it does anywhere.
            "Tab" if !event.shift_key() && !self.draft.is_empty() => {
                let units: Vec<u16> = self.draft.encode_utf16().collect();
                let cursor = field
                    .selection_start()
                    .ok()
                    .flatten()
                    .map_or(units.len(), |cursor| units.len().min(cursor as usize));
                act.0.emit(Intent::Complete(
                    String::from_utf16_lossy(&units[..cursor]),
                    String::from_utf16_lossy(&units[cursor..]),
                ));
                return true;
            }
            "ArrowUp" if on_one_line && self.recalled < self.history.len() => self.recall(self.recalled + 1),
            "ArrowDown" if self.recalled > 0 => self.recall(self.recalled - 1),
            _ => return false,
        }
        field.set_value(&self.draft);
        self.choices.clear();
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
            Message::Edited => (self.draft, self.recalled, self.choices) = (field.value(), 0, String::new()),
            Message::Key(event) if self.press(&event, &field, &context.props().act) => event.prevent_default(),
            Message::Key(_) => return false,
            Message::Resize => self.large = !self.large,
        }
        true
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        let completed = &context.props().transcript.completed;
        let is_new = completed.as_ref().map(Rc::as_ptr) != old.transcript.completed.as_ref().map(Rc::as_ptr);
        let fresh = completed.as_ref().filter(|completed| is_new && completed.draft == self.draft);
        if let Some((completed, field)) = fresh.zip(self.field.cast::<HtmlTextAreaElement>()) {
            (self.draft, self.choices) =
                (format!("{}{}", completed.before, completed.after), completed.choices.clone());
            let cursor = completed.before.encode_utf16().count() as u32;
            field.set_value(&self.draft);
            let _ = field.set_selection_range(cursor, cursor);
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (Props { transcript, act }, link) = (context.props(), context.link());
        let exchange = |exchange: &Rc<Exchange>| html! { <div key={exchange.number}>{ act.part(exchange) }</div> };
        let (dropped, picked, picker) = (act.clone(), act.clone(), self.picker.clone());
        let ondrop = move |event: DragEvent| {
            if let Some(files) = event.data_transfer().and_then(|data| data.files()).filter(|files| files.length() > 0)
            {
                event.prevent_default();
                accept(&files, &dropped);
            }
        };
        let onchange = move |event: Event| {
            let input: HtmlInputElement = event.target_unchecked_into();
            input.files().inspect(|files| accept(files, &picked));
            input.set_value("");
        };
        let pick = Callback::from(move |_| picker.cast::<HtmlInputElement>().iter().for_each(|input| input.click()));
        let (class, ondragover) =
            (classes!("card", "console", self.large.then_some("large")), |event: DragEvent| event.prevent_default());
        html! {
            <section {class} aria-label="Console" {ondragover} {ondrop}>
                <div class="follow" tabindex="0" role="log" aria-label="Transcript">
                    <div>{ for transcript.exchanges.iter().map(exchange) }</div>
                </div>
                if !self.choices.is_empty() { <p class="choices" role="status">{ self.choices.clone() }</p> }
                <div class="prompt">
                    <label for="draft">{ transcript.prompt.trim_end().to_string() }</label>
                    <div class="draft">
                        <div>
                            <pre aria-hidden="true">{ coloured(&self.draft) }{ "\u{200b}" }</pre>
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
                    if transcript.cancellable { { act.button("", None, "Cancel", Intent::Cancel) } }
                    <input type="file" multiple=true hidden=true ref={&self.picker} {onchange} />
                    { square("", icons::FILE, "Pick a file for SOURCE or COPY", pick) }
                    { square("", icons::RESIZE, "Resize the console", link.callback(|_| Message::Resize)) }
                </div>
            </section>
        }
    }
}

fn accept(files: &FileList, act: &Act) {
    for file in (0..files.length()).filter_map(|index| files.get(index)) {
        let (name, act) = (file.name(), act.clone());
        let read =
            Closure::once(move |text: JsValue| act.0.emit(Intent::File(name, text.as_string().unwrap_or_default())));
        let _ = file.text().then(&read);
        read.forget();
    }
}

fn coloured(script: &str) -> Html {
    if script.len() > LONGEST_COLOURED {
        return script.to_string().into();
    }
    let run = |(style, run): (Style, &str)| match style {
        Style::Plain => run.to_string().into(),
        Style::Keyword => text("span", "keyword", run),
        Style::String => text("span", "string", run),
        Style::Number => text("span", "literal", run),
        Style::Comment => text("span", "comment", run),
    };
    highlight(script).into_iter().map(run).collect()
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
                <pre class="said">{ coloured(&limited(&self.input)) }{ self.running.then(|| text("span", "quiet", " …")) }</pre>
                { result.map(|record| text("pre", if record.ok { "printed" } else { "bad" }, &limited(&record.text))) }
            </>
        }
    }
}
