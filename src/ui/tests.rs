//! The components and the canvas, in a real browser.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use gloo::utils::{body, document};
use wasm_bindgen::JsCast;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, HtmlElement};
use yew::platform::time::sleep;
use yew::{Callback, NodeRef, Renderer};

use super::*;
use crate::model::NodeId;
use crate::view::{Arc, Colour, Form, Intent, Pen, Picture, Player, Point, Views};

wasm_bindgen_test_configure!(run_in_browser);

fn attach<T: JsCast>(tag: &str) -> T {
    body().append_child(&document().create_element(tag).unwrap()).unwrap().unchecked_into()
}

/// Renders the opening scene and then a script, and gives the root with the intents that it sends.
async fn mount(script: &str) -> (HtmlElement, Rc<RefCell<Vec<Intent>>>) {
    let (mut player, views) = (Player::new("", 1, true), Views::parse("full").unwrap());
    player.work(&mut || true);
    player.begin(script);
    player.work(&mut || true);
    player.resize(Point::new(600.0, 600.0), true);
    player.draw(true);

    let intents = Rc::<RefCell<Vec<Intent>>>::default();
    let sent = intents.clone();
    let act = Act(Callback::from(move |intent| sent.borrow_mut().push(intent)));
    let services = Rc::new(Services { act, stage: NodeRef::default(), mounted: Callback::noop(), toggle_theme: None });
    let root: HtmlElement = attach("div");
    Renderer::<App>::with_root_and_props(root.clone().into(), AppProps { page: player.page(&views), services })
        .render();
    sleep(Duration::ZERO).await;
    (root, intents)
}

#[wasm_bindgen_test]
async fn buttons_send_their_intents() {
    let (root, intents) = mount("crash n3").await;
    for selector in [".top .primary", "[aria-label^='n3, down']", "[aria-label=Pause]"] {
        root.query_selector(selector).unwrap().expect(selector).unchecked_into::<HtmlElement>().click();
    }
    assert_eq!(*intents.borrow(), [Intent::AddNode, Intent::Select(NodeId(3)), Intent::Play(false)]);
}

#[wasm_bindgen_test]
async fn markup_in_a_value_stays_text() {
    let (root, _) = mount("INSERT INTO users (login, city) VALUES ('<img src=x>', '<hr>'); SELECT * FROM users;").await;
    assert!(root.text_content().unwrap().contains("<img src=x>"));
    assert!(root.query_selector("img, hr").unwrap().is_none());
}

#[wasm_bindgen_test]
fn a_band_is_painted_clockwise_from_the_top_in_the_themes_colour() {
    let canvas: HtmlCanvasElement = attach("canvas");
    canvas.style().set_property("--hue0", "#ff0000").unwrap();
    let (mut layer, mut picture) = (Layer::new(canvas.clone(), Point::new(100.0, 100.0)).unwrap(), Picture::default());
    let arc = Arc { centre: Point::new(50.0, 50.0), radius: 40.0, from: 0.0, to: 0.25 };
    picture.add(Form::Band { arc, thickness: 12.0, corner: 3.0 }, Pen::Fill, Colour::of(NodeId(1)), 1.0);
    layer.paint(&picture, &Theme::read(&canvas));

    let context: CanvasRenderingContext2d = canvas.get_context("2d").unwrap().unwrap().unchecked_into();
    let pixel = |turn: f32| {
        let at = arc.centre.toward(turn, 40.0) * gloo::utils::window().device_pixel_ratio() as f32;
        context.get_image_data(at.x.into(), at.y.into(), 1.0, 1.0).unwrap().data().0
    };
    assert_eq!((pixel(0.125), pixel(0.875)), (vec![255, 0, 0, 255], vec![0; 4]));
}
