//! Reads the files that the visitor picks or drops, which are the only ones that the page can reach.

use js_sys::{ArrayBuffer, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{FileList, HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::controls::Act;
use crate::shell::MAX_FILE_BYTES;
use crate::view::{Intent, Picked};

/// Sends the intent that each file makes.
pub fn accept(files: &FileList, act: &Act, intent: fn(Picked) -> Intent) {
    for file in (0..files.length()).filter_map(|index| files.get(index)) {
        let (name, act) = (file.name(), act.clone());
        let send = move |bytes| act.0.emit(intent(Picked { name, bytes }));
        if file.size() > MAX_FILE_BYTES as f64 {
            send(None);
            continue;
        }
        let read = Closure::once(|read: JsValue| {
            send(read.is_instance_of::<ArrayBuffer>().then(|| Uint8Array::new(&read).to_vec()))
        });
        let _ = file.array_buffer().then2(&read, &read);
        read.forget();
    }
}

/// A hidden field, which the button just before it opens with [`open`].
pub fn field(multiple: bool, act: &Act, intent: fn(Picked) -> Intent) -> Html {
    let act = act.clone();
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        input.files().inspect(|files| accept(files, &act, intent));
        input.set_value("");
    };
    html! { <input type="file" {multiple} hidden=true {onchange} /> }
}

pub fn open(event: MouseEvent) {
    let button = event.target_unchecked_into::<HtmlElement>().closest("button").ok().flatten();
    button
        .and_then(|button| button.next_element_sibling())
        .inspect(|field| field.unchecked_ref::<HtmlElement>().click());
}
