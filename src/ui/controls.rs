//! Buttons, menus and icons, and the component that keeps an unchanged part of the page from being rendered again.

use std::any::Any;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlInputElement};
use yew::prelude::*;

use crate::model::NodeId;
use crate::view::language::{self, Language};
use crate::view::{Colour, Control, Intent, Item, Menu};

/// Sends intents to the player.
#[derive(Clone, PartialEq)]
pub struct Act(pub Callback<Intent>);

/// A part of the page, as a value that can be compared with the last one shown.
pub trait Render: Any {
    fn render(&self, act: &Act) -> Html;
}

#[derive(Properties)]
struct PartProps {
    data: Rc<dyn Render>,
    same: fn(&dyn Any, &dyn Any) -> bool,
    act: Act,
    language: Language,
}

impl PartialEq for PartProps {
    fn eq(&self, other: &PartProps) -> bool {
        self.language == other.language && (self.same)(&*self.data, &*other.data)
    }
}

// One component serves every part: a component for each would add its own copy of Yew's machinery to the download.
#[component]
fn Part(props: &PartProps) -> Html {
    props.data.render(&props.act)
}

/// Paths on a 16 by 16 grid.
pub mod icons {
    pub const ADD: &str = "M8 3v10M3 8h10";
    pub const WRITE: &str = "M8 2.5v7M5 6.8l3 3 3-3M3 13.2h10";
    pub const READ: &str = "M8 9.8v-7M5 5.5l3-3 3 3M3 13.2h10";
    pub const CHEVRON: &str = "M3.5 6l4.5 4.5L12.5 6";
    pub const PLAY: &str = "M5 3.2v9.6L12.6 8z";
    pub const PAUSE: &str = "M4.5 3.5h1.3v9H4.5zM10.2 3.5h1.3v9h-1.3z";
    pub const STEP: &str = "M4 4l4.5 4L4 12M12 3.5v9";
    pub const STEP_BACK: &str = "M12 4L7.5 8l4.5 4M4 3.5v9";
    pub const UNDO: &str = "M5.5 3L2.5 6l3 3M3 6h7a3.5 3.5 0 010 7H7";
    pub const REDO: &str = "M10.5 3l3 3-3 3M13 6H6a3.5 3.5 0 000 7h3";
    pub const SHARE: &str = "M6.8 9.2l2.4-2.4M7.4 4.6l1-1a2.83 2.83 0 014 4l-1 1M8.6 11.4l-1 1a2.83 2.83 0 01-4-4l1-1";
    pub const THEME: &str = "M13.3 9.6A5.6 5.6 0 016.4 2.7a5.6 5.6 0 106.9 6.9z";
    pub const CRASH: &str = "M9 2L3.8 9H8l-1 5 5.2-7H8z";
    pub const START: &str = "M8 2.2V8M4.6 4.3a5.2 5.2 0 106.8 0";
    pub const REMOVE: &str = "M3 8h10";
    pub const RESIZE: &str = "M5 5.5l3-3 3 3M5 10.5l3 3 3-3";
    pub const FILE: &str = "M9 2H4v12h8V5zM9 2v3h3";
    pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
    pub const SCISSORS: &str = "M5.6 5.6L13.5 13M5.6 10.4L13.5 3M6 4.2a1.9 1.9 0 11-3.8 0 1.9 1.9 0 013.8 0zM6 11.8a1.9 1.9 0 11-3.8 0 1.9 1.9 0 013.8 0z";
    pub const MESSAGE: &str = "M2.5 4h11v8h-11zM2.8 4.4L8 8.6l5.2-4.2";
    pub const FORK: &str = "M2 8h4l4-4.5h4M6 8l4 4.5h4";
    pub const BACK: &str = "M10 3.5L5.5 8l4.5 4.5";
}

pub fn icon(path: &'static str) -> Html {
    let class = if [icons::PLAY, icons::PAUSE].contains(&path) { "icon solid" } else { "icon" };
    html! { <svg {class} viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
}

pub fn hue(node: NodeId) -> &'static str {
    Colour::of(node).name()
}

/// A node's name beside a dot of its colour.
pub fn chip(node: NodeId) -> Html {
    html! { <span class={classes!("chip", hue(node))}>{ node.to_string() }</span> }
}

/// An element with a class and some text.
pub fn text(tag: &'static str, class: &'static str, content: &str) -> Html {
    html! { <@{tag} {class}>{ content.to_string() }</@> }
}

pub fn value_of(event: &Event) -> String {
    // A select and a textarea have the same property.
    event.target_unchecked_into::<HtmlInputElement>().value()
}

/// A labelled choice among values, each with its name.
pub fn select(
    label: &'static str,
    choices: &mut dyn Iterator<Item = (String, String)>,
    chosen: &str,
    onchange: Callback<Event>,
) -> Html {
    // An option that was ever picked by hand ignores its attribute, so it is made anew when that changes.
    let option = |(index, (value, name)): (usize, (String, String))| {
        let selected = value == chosen;
        html! { <option key={2 * index + usize::from(selected)} {selected} {value}>{ name }</option> }
    };
    html! { <label class="choice">{ label }<select {onchange}>{ for choices.enumerate().map(option) }</select></label> }
}

/// A bar filled to a share, in the surrounding colour.
pub fn gauge(share: f32) -> Html {
    // Set as a property: a strict content-security policy refuses the style attribute.
    html! { <span class="gauge"><i ~style={format!("width:{:.1}%", share.min(1.0) * 100.0)} /></span> }
}

impl Act {
    pub fn part<T: Render + PartialEq>(&self, data: &Rc<T>) -> Html {
        self.any_part(data.clone(), |one, other| one.downcast_ref::<T>() == other.downcast_ref::<T>())
    }

    fn any_part(&self, data: Rc<dyn Render>, same: fn(&dyn Any, &dyn Any) -> bool) -> Html {
        html! { <Part {data} {same} act={self.clone()} language={language::current()} /> }
    }

    pub fn on<E: 'static>(&self, intent: Intent) -> Callback<E> {
        self.0.reform(move |_| intent.clone())
    }

    /// For events of which only some mean anything.
    pub fn when<E: 'static>(&self, meaning: impl Fn(E) -> Option<Intent> + 'static) -> Callback<E> {
        let act = self.0.clone();
        Callback::from(move |event| meaning(event).into_iter().for_each(|intent| act.emit(intent)))
    }

    pub fn button(&self, class: &'static str, path: Option<&'static str>, label: &str, intent: Intent) -> Html {
        html! { <button {class} onclick={self.on(intent)}>{ path.map(icon) }{ label.to_string() }</button> }
    }

    pub fn control(&self, class: &'static str, control: &Control) -> Html {
        self.button(class, None, &control.label, control.intent.clone())
    }

    /// One of several buttons, of which one is pressed.
    pub fn toggle(&self, class: &'static str, label: &str, pressed: bool, intent: Intent) -> Html {
        html! { <button {class} aria-pressed={pressed.to_string()} onclick={self.on(intent)}>{ label.to_string() }</button> }
    }

    /// A button that shows only its icon.
    pub fn square(&self, class: &'static str, path: &'static str, label: &'static str, intent: Intent) -> Html {
        square(class, path, label, self.on(intent))
    }

    pub fn menu(&self, menu: &Menu) -> Html {
        let open = menu.items.is_some();
        let close = self.0.clone();
        let onkeydown = Callback::from(move |event: KeyboardEvent| {
            if event.key() == "Escape" {
                refocus(&event);
                close.emit(Intent::Menu(None));
            }
        });
        html! {
            <div class="menu" {onkeydown}>
                <button aria-expanded={open.to_string()} onclick={self.on(Intent::Menu((!open).then_some(menu.id)))}>
                    { menu.label.clone() }{ icon(icons::CHEVRON) }
                </button>
                if let Some(items) = &menu.items {
                    <div class="scrim" onclick={self.on(Intent::Menu(None))} />
                    <div class="items" onclick={|event: MouseEvent| refocus(&event)}>
                        { for items.iter().map(|item| self.item(item)) }
                    </div>
                }
            </div>
        }
    }

    fn item(&self, item: &Item) -> Html {
        let (Control { label, intent }, chosen) = match item {
            Item::Heading(heading) => return text("h3", "", heading),
            Item::Action(control) => (control, None),
            Item::Choice(control, chosen) => (control, Some(chosen.to_string())),
        };
        html! {
            <button aria-pressed={chosen.clone()} onclick={self.on(intent.clone())}>
                { label.clone() }
                if let (Intent::Run(script), None) = (intent, chosen) {
                    <small aria-hidden="true">{ script.clone() }</small>
                }
            </button>
        }
    }
}

pub fn square(class: &'static str, path: &'static str, label: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class={classes!("square", class)} aria-label={label} title={label} {onclick}>{ icon(path) }</button> }
}

/// Gives the focus back to a menu's button, before the item that has it disappears.
fn refocus(event: &Event) {
    let menu = event.target_dyn_into::<Element>().and_then(|target| target.closest(".menu").ok().flatten());
    if let Some(button) = menu.and_then(|menu| menu.first_element_child()) {
        let _ = button.unchecked_into::<HtmlElement>().focus();
    }
}
