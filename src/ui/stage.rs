//! What lies over the stage's canvases: a button for each thing drawn, the notes in the corners, and an opened message.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::controls::{Act, Render, chip, icons, text, value_of};
use crate::model::NodeId;
use crate::view::{Choice, Intent, Letter, Notes, Point, Seats};

/// Among more nodes than this, Tab stops only at the selected one.
const MAX_STOPS: usize = 12;

fn at(point: Point, width: f32) -> String {
    format!("left:{:.1}px;top:{:.1}px;width:{width:.1}px", point.x - width / 2.0, point.y - width / 2.0)
}

/// Where on the stage the pointer is, whatever the page's zoom.
fn place(event: &PointerEvent) -> Option<(Element, Point)> {
    let stage = event.target_dyn_into::<Element>()?.closest(".seats").ok()??;
    let bounds = stage.get_bounding_client_rect();
    let from_corner = Point::new(
        (f64::from(event.client_x()) - bounds.x()) as f32,
        (f64::from(event.client_y()) - bounds.y()) as f32,
    );
    let point = from_corner * (stage.client_width() as f32 / bounds.width() as f32);
    Some((stage, point))
}

/// The arrow keys go from node to node.
fn rove(event: KeyboardEvent) {
    let Some(seat) = event.target_dyn_into::<Element>().filter(|target| target.tag_name() == "BUTTON") else { return };
    let next = match &*event.key() {
        "ArrowRight" | "ArrowDown" => seat.next_element_sibling(),
        "ArrowLeft" | "ArrowUp" => seat.previous_element_sibling(),
        _ => return,
    };
    event.prevent_default();
    next.inspect(|next| drop(next.unchecked_ref::<HtmlElement>().focus()));
}

impl Seats {
    fn nodes(&self, act: &Act) -> Html {
        let buttons = self.seats.iter().map(|(seat, label)| {
            let (hover, node) = (act.0.clone(), seat.node);
            // A finger never leaves, so a touch must not start a hover.
            let onpointerenter = move |event: PointerEvent| {
                if event.pointer_type() == "mouse" {
                    hover.emit(Intent::Hover(Some(node)));
                }
            };
            let onfocus = act.when(move |event: FocusEvent| {
                event.target_dyn_into::<Element>()?.matches(":focus-visible").ok()?.then_some(Intent::Hover(Some(node)))
            });
            let is_stop =
                self.seats.len() <= MAX_STOPS || self.selected.first().unwrap_or(&self.seats[0].0.node) == &node;
            html! {
                <button
                    key={node.0}
                    tabindex={(!is_stop).then_some("-1")}
                    {onfocus}
                    onblur={act.on(Intent::Hover(None))}
                    class="seat"
                    aria-label={label.clone()}
                    aria-pressed={self.selected.contains(&node).to_string()}
                    ~style={at(seat.centre, seat.radius * 2.0)}
                    onclick={act.on(Intent::Select(node))}
                    {onpointerenter}
                    onpointerleave={act.on(Intent::Hover(None))}
                />
            }
        });
        buttons.collect()
    }
}

impl Render for Seats {
    fn render(&self, act: &Act) -> Html {
        let (cutting, pressed, moved) = (self.cutting, act.0.clone(), act.0.clone());
        // A finger that goes down may be about to scroll, so it presses only on lifting.
        let press = Callback::from(move |event: PointerEvent| {
            let is_now = (event.pointer_type() == "touch" && !cutting) == (event.type_() == "pointerup");
            let is_bare = |stage: &Element| event.target_dyn_into::<Element>().as_ref() == Some(stage);
            match place(&event) {
                Some((stage, point)) if is_now && (cutting || is_bare(&stage)) => {
                    pressed.emit(Choice::Press(point).into())
                }
                _ if cutting => pressed.emit(Choice::Stroke(None).into()),
                _ => {}
            }
        });
        let onpointermove = cutting.then(|| {
            Callback::from(move |event: PointerEvent| {
                let Some((stage, point)) = place(&event).filter(|_| event.buttons() == 1) else { return };
                // Not at once, or a tap on a node would never reach its button.
                if event.target_dyn_into::<Element>().as_ref() == Some(&stage) {
                    let _ = stage.set_pointer_capture(event.pointer_id());
                }
                moved.emit(Choice::Stroke(Some(point)).into());
            })
        });
        let spot = |point: Point, width: f32, label: String, choice: Choice| {
            html! { <button class="spot" aria-label={label.clone()} title={label} ~style={at(point, width)} onclick={act.on(choice.into())} /> }
        };
        let racks = self.racks.iter().map(|(point, name, target)| {
            spot(*point, 30.0, t!("Cause a fault in {name}", name), Choice::Rack(target.clone()))
        });
        let messages =
            self.messages.iter().map(|&(point, hop)| spot(point, 28.0, hop.label(), Choice::Message(Some(hop))));
        html! {
            <div class={classes!("seats", cutting.then_some("cutting"))} onpointerdown={&press} onpointerup={&press} {onpointermove} onkeydown={rove} tabindex="-1">
                <>{ for racks }</>{ self.nodes(act) }<>{ for messages }</>
            </div>
        }
    }
}

fn legend(class: &'static str, entries: &[(&'static str, &'static str)]) -> Html {
    let entry = |&(mark, meaning): &(&'static str, &'static str)| html! { <li>{ text("i", mark, "") }{ meaning }</li> };
    html! { <ul {class} aria-label={t!("Legend")}>{ for entries.iter().map(entry) }</ul> }
}

impl Render for Notes {
    fn render(&self, act: &Act) -> Html {
        let names = [t!("the truth").to_string()].into_iter().chain(self.nodes.iter().map(NodeId::to_string));
        let chosen = self.seen_by.map_or(t!("the truth").into(), |node| node.to_string());
        let onchange = act.0.reform(|event: Event| Intent::SeenBy(NodeId::parse(&value_of(&event))));
        let ring = [
            ("phi", t!("suspicion, φ")),
            ("memtable", t!("memtable")),
            ("sstables", t!("SSTables")),
            ("moving", t!("changing hands")),
            ("further", t!("further replicas")),
            ("first", t!("first replica of a range")),
        ];
        let messages = [
            ("paxos", "Paxos"),
            ("repair", t!("repair")),
            ("gossip", t!("gossip")),
            ("reply", t!("reply")),
            ("request", t!("request")),
        ];
        let (scissors, catch) = (Choice::Scissors(!self.cutting).into(), Choice::Catch.into());
        html! {
            <>
                <div class="corner">
                    { super::controls::select(t!("Ring as seen by"), &mut names.map(|name| (name.clone(), name)), &chosen, onchange) }
                    <div class="tools">
                        { act.square(if self.cutting { "primary" } else { "" }, icons::SCISSORS, t!("Draw a partition"), scissors) }
                        { act.square("", icons::MESSAGE, t!("Catch a message"), catch) }
                    </div>
                </div>
                <div class="corner right marked">
                    <p>{ text("strong", "", &self.key) }</p>
                    { text("p", "", &self.token) }
                    <div class="replicas">{ for self.replicas.iter().copied().map(chip) }</div>
                    { text("p", "", &self.remark) }
                </div>
                { legend("corner legend", &ring) }
                { legend("corner legend right", &messages) }
            </>
        }
    }
}

impl Render for Letter {
    fn render(&self, act: &Act) -> Html {
        let field =
            |(name, value): &(&str, String)| html! { <>{ text("dt", "quiet", name) }{ text("dd", "mono", value) }</> };
        html! {
            <section class={classes!("card", "letter", self.low.then_some("high"))} tabindex="-1" aria-label={t!("Message")}>
                <header>
                    { text("h2", "", &self.hop.label()) }
                    { act.square("", icons::CLOSE, t!("Close the message"), Choice::Message(None).into()) }
                </header>
                <dl>{ for self.fields.iter().map(field) }</dl>
                <div class="tools">
                    { match &self.drop {
                        Ok(script) => act.button("danger", Some(icons::CLOSE), t!("Drop it"), Intent::Run(script.clone())),
                        Err(reason) => text("p", "lead", reason),
                    } }
                    if self.among > 1 {
                        { act.button("", None, &t!("Next of {n} in flight", n = self.among), Choice::Catch.into()) }
                    }
                    { act.button("", Some(icons::PLAY), t!("Go on"), Intent::Play(true)) }
                </div>
            </section>
        }
    }
}
