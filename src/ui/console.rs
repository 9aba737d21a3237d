//! The console: the transcript, and a prompt with history, completion, multi-line input and files.

use std::cell::RefCell;
use std::rc::Rc;

use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::controls::{Act, Render, icons, square, text};
use super::picker;
use crate::shell::{Record, Style, highlight, is_unfinished};
use crate::view::language::Language;
use crate::view::{Exchange, Intent, Transcript};

/// The most of one statement or result that is laid out.
const LONGEST_TEXT: usize = 100_000;
const LONGEST_COLOURED: usize = 4_000;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub transcript: Rc<Transcript>,
    pub act: Act,
    /// Its labels change with this.
    pub language: Language,
}

#[derive(Default)]
pub struct Console {
    field: NodeRef,

    /// Shared with the listeners. Yew may put off a message, and by then a key's default can no longer be prevented.
    prompt: Rc<RefCell<Prompt>>,
    large: bool,
}

#[derive(Default)]
struct Prompt {
    /// What has been typed, oldest first, and how far back the arrow keys have gone.
    history: Vec<String>,
    recalled: usize,
    /// The draft that was being typed before going back.
    unsent: String,
    /// What Tab found, until the next edit.
    choices: String,
}

pub enum Message {
    Edited,
    Resize,
}

impl Prompt {
    /// Tells whether the key was the console's.
    fn press(&mut self, event: &KeyboardEvent, field: &HtmlTextAreaElement, act: &Act) -> bool {
        let draft = field.value();
        let is_ready = || !is_unfinished(&draft) || draft.ends_with('\n') || event.ctrl_key();
        let can_go_back = (!draft.contains('\n') || self.recalled > 0) && self.recalled < self.history.len();
        match event.key().as_str() {
            _ if event.is_composing() || event.shift_key() => return false,
            "Enter" if is_ready() => {
                if !draft.trim().is_empty() {
                    self.history.retain(|earlier| *earlier != draft);
                    self.history.push(draft.clone());
                    act.0.emit(Intent::Type(draft));
                }
                self.recalled = 0;
                field.set_value("");
            }
            // With nothing to complete, Tab moves the focus as it does anywhere.
            "Tab" if !draft.is_empty() => {
                let units: Vec<u16> = draft.encode_utf16().collect();
                let cursor = field.selection_start().ok().flatten().unwrap_or(u32::MAX);
                let (before, after) = units.split_at(units.len().min(cursor as usize));
                act.0.emit(Intent::Complete(String::from_utf16_lossy(before), String::from_utf16_lossy(after)));
            }
            "ArrowUp" if can_go_back => field.set_value(self.recall(self.recalled + 1, draft)),
            "ArrowDown" if self.recalled > 0 => field.set_value(self.recall(self.recalled - 1, draft)),
            _ => return false,
        }
        self.choices.clear();
        true
    }

    fn recall(&mut self, back: usize, draft: String) -> &str {
        if std::mem::replace(&mut self.recalled, back) == 0 {
            self.unsent = draft;
        }
        self.history.get(self.history.len() - back).unwrap_or(&self.unsent)
    }
}

impl Console {
    fn draft(&self) -> String {
        self.field.cast::<HtmlTextAreaElement>().map(|field| field.value()).unwrap_or_default()
    }

    fn field(&self, context: &Context<Self>) -> Html {
        let (prompt, act, link) = (self.prompt.clone(), context.props().act.clone(), context.link().clone());
        let onkeydown = move |event: KeyboardEvent| {
            let taken = prompt.borrow_mut().press(&event, &event.target_unchecked_into(), &act);
            if taken {
                event.prevent_default();
                link.send_message(Message::Edited);
            }
        };
        let prompt = self.prompt.clone();
        let oninput = context.link().callback(move |_| {
            let mut prompt = prompt.borrow_mut();
            (prompt.recalled, prompt.choices) = (0, String::new());
            Message::Edited
        });
        html! {
            <div>
                <pre aria-hidden="true">{ coloured(&self.draft()) }{ "\u{200b}" }</pre>
                <textarea
                    id="draft"
                    ref={&self.field}
                    aria-label={t!("Console input")}
                    placeholder={t!("CQL, nodetool, help …")}
                    spellcheck="false"
                    autocapitalize="off"
                    autocomplete="off"
                    {oninput}
                    {onkeydown}
                />
            </div>
        }
    }
}

impl Component for Console {
    type Message = Message;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Console {
        Console::default()
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        self.large ^= matches!(message, Message::Resize);
        true
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        let completed = &context.props().transcript.completed;
        let is_new = completed.as_ref().map(Rc::as_ptr) != old.transcript.completed.as_ref().map(Rc::as_ptr);
        let fresh = completed.as_ref().filter(|completed| is_new && completed.draft == self.draft());
        if let Some((completed, field)) = fresh.zip(self.field.cast::<HtmlTextAreaElement>()) {
            let cursor = completed.before.encode_utf16().count() as u32;
            field.set_value(&format!("{}{}", completed.before, completed.after));
            let _ = field.set_selection_range(cursor, cursor);
            self.prompt.borrow_mut().choices = completed.choices.clone();
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (Props { transcript, act, .. }, link) = (context.props(), context.link());
        let exchange = |exchange: &Rc<Exchange>| html! { <div key={exchange.number}>{ act.part(exchange) }</div> };
        let choices = self.prompt.borrow().choices.clone();
        let dropped = act.clone();
        let ondrop = move |event: DragEvent| {
            if let Some(files) = event.data_transfer().and_then(|data| data.files()).filter(|files| files.length() > 0)
            {
                event.prevent_default();
                picker::accept(&files, &dropped, Intent::File);
            }
        };
        let (class, ondragover) =
            (classes!("card", "console", self.large.then_some("large")), |event: DragEvent| event.prevent_default());
        html! {
            <section {class} aria-label={t!("Console")} {ondragover} {ondrop}>
                <div class="follow" tabindex="0" role="log" aria-label={t!("Transcript")}>
                    <div>{ for transcript.exchanges.iter().map(exchange) }</div>
                </div>
                if !choices.is_empty() { <p class="choices" role="status">{ choices }</p> }
                <div class="prompt">
                    <label for="draft">{ transcript.prompt.trim_end().to_string() }</label>
                    <div class="draft">{ self.field(context) }</div>
                    if transcript.cancellable { { act.button("", None, t!("Cancel"), Intent::Cancel) } }
                    { square("", icons::FILE, t!("Pick a file for SOURCE or COPY"), picker::open.into()) }
                    { picker::field(true, act, Intent::File) }
                    { square("", icons::RESIZE, t!("Resize the console"), link.callback(|_| Message::Resize)) }
                </div>
            </section>
        }
    }
}

pub(super) fn coloured(script: &str) -> Html {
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
        Some((end, _)) => t!("{end}\n… and {other_end} more bytes", end = &text[..end], other_end = text.len() - end),
        None => text.trim_matches('\n').into(),
    }
}

pub(super) fn printed(record: &Record) -> Html {
    text("pre", if record.ok { "printed" } else { "bad" }, &limited(&record.text))
}

impl Render for Exchange {
    fn render(&self, act: &Act) -> Html {
        let result = self.record.as_deref().filter(|record| !record.text.is_empty());
        html! {
            <>
                { self.question().map(|ticket| act.button("ask", None, t!("Why?"), Intent::Why(Some(ticket)))) }
                <pre class="said">{ coloured(&limited(&self.input)) }{ self.running.then(|| text("span", "quiet", " …")) }</pre>
                { result.map(printed) }
            </>
        }
    }
}
