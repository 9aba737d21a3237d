//! The one object that the loader holds: it joins a player to the element's root. `static/bindings.d.ts` is its mirror.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::window;
use wasm_bindgen::JsCast;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement, Performance, ResizeObserver};
use yew::{AppHandle, Callback, NodeRef, Renderer};

use super::storage::{BrowserStorage, fragment};
use super::{Act, App, AppProps, Layer, Services, Theme};
use crate::shell::Record;
use crate::view::language::Language;
use crate::view::{Backup, Course, Intent, Learn, Options, Page, Player, Point, Views};

/// Milliseconds of simulation in one frame, and in one turn of unpaced work.
const FRAME_BUDGET: f64 = 5.0;
const WORK_BUDGET: f64 = 12.0;
/// Milliseconds between refreshes of the panels and the nodes: while something is being shown off, and otherwise.
const REFRESH: [f64; 2] = [100.0, 200.0];
/// The same during unpaced work or a racing script, when each refresh may have a whole new console to lay out.
const BUSY_REFRESH: f64 = 1000.0;
/// A longer gap between frames means that the page was away, and counts as this much.
const LONGEST_FRAME: f64 = 100.0;

#[wasm_bindgen]
extern "C" {
    /// The loader's services.
    #[derive(Clone)]
    pub type Host;
    #[wasm_bindgen(method)]
    fn wake(this: &Host);
    #[wasm_bindgen(method)]
    fn record(this: &Host, recording: &str);
    #[wasm_bindgen(method)]
    fn fail(this: &Host, message: &str);
    #[wasm_bindgen(method)]
    fn announce(this: &Host, name: &str, json: &str);
    #[wasm_bindgen(method)]
    fn fetch(this: &Host, name: &str);
    #[wasm_bindgen(method)]
    fn save(this: &Host, name: &str, text: &str);
    #[wasm_bindgen(method, js_name = toggleTheme)]
    fn toggle_theme(this: &Host);
}

thread_local! {
    /// An instance serves one element, and tells it of a panic.
    static HOST: RefCell<Option<Host>> = const { RefCell::new(None) };
}

/// What has happened since the last frame. Events only ever add to this, so they cannot re-enter the player.
#[derive(Default)]
struct Inbox {
    intents: Vec<Intent>,
    resized: bool,
}

#[wasm_bindgen]
pub struct Cluster {
    player: Player,
    course: Course,
    backup: Backup,
    views: Views,
    host: Host,
    root: HtmlElement,
    clock: Performance,
    inbox: Rc<RefCell<Inbox>>,
    services: Rc<Services>,
    app: Option<AppHandle<App>>,
    page: Option<Page>,
    layers: Vec<Layer>,
    theme: Theme,
    calm: bool,
    last_frame: Option<f64>,
    /// `None` calls for a refresh in the next frame.
    last_refresh: Option<f64>,
    /// Whether the loader is driving unpaced work and awaits its records.
    awaited: bool,
    /// How large the memory was when it was last held against the budget.
    memory: usize,
    /// Why the awaited work was given up.
    stopped: Option<String>,
    /// How many files are on their way. The first page waits for them.
    fetching: u32,
    /// A browser short of memory blanks a canvas, and the ring is not painted again unless asked.
    _restored: EventListener,
    _visits: Option<EventListener>,
}

#[wasm_bindgen]
impl Cluster {
    #[wasm_bindgen(constructor)]
    pub fn new(root: HtmlElement, host: Host, options: &JsValue) -> Result<Cluster, JsError> {
        HOST.set(Some(host.clone()));
        std::panic::set_hook(Box::new(|panic| {
            HOST.with_borrow(|host| host.iter().for_each(|host| host.fail(&panic.to_string())))
        }));
        let options = Options::read(&|name| js_sys::Reflect::get(options, &name.into()).ok()?.as_string());
        let options = options.map_err(|error| JsError::new(&error.message))?;
        let clock = window().performance().ok_or_else(|| JsError::new("This browser has no clock."))?;

        let inbox = Rc::<RefCell<Inbox>>::default();
        let (shared, waker) = (inbox.clone(), host.clone());
        let post = Callback::from(move |intent: Option<Intent>| {
            match intent {
                Some(intent) => shared.borrow_mut().intents.push(intent),
                None => shared.borrow_mut().resized = true,
            }
            waker.wake();
        });
        let (stage, themer, resized) = (NodeRef::default(), host.clone(), post.reform(|()| None));
        let services = Services {
            act: Act(post.reform(Some)),
            mounted: watch_size(stage.clone(), resized.clone()),
            stage,
            toggle_theme: options.app.then(|| Callback::from(move |_| themer.toggle_theme())),
        };
        let capture = EventListenerOptions::run_in_capture_phase();
        let (mut player, act) = (Player::open(&options), services.act.clone());
        if options.app {
            player.keep_in(Rc::new(BrowserStorage));
            if !options.afresh {
                player.visit(&fragment(), true);
            }
        }
        let (storage, fragment_now) = (options.app.then(|| Rc::new(BrowserStorage) as _), options.app.then(fragment));
        let course =
            Course::new(&options, storage, &fragment_now.filter(|_| !options.afresh).unwrap_or_default(), &mut player);
        let visit = move |_: &_| act.0.emit(Intent::Visit(fragment()));
        Ok(Cluster {
            player,
            course,
            _visits: options.app.then(|| EventListener::new(&window(), "hashchange", visit)),
            _restored: EventListener::new_with_options(&root, "contextrestored", capture, move |_| resized.emit(())),
            backup: Backup::default(),
            views: options.views,
            host,
            root,
            clock,
            inbox,
            services: Rc::new(services),
            app: None,
            page: None,
            layers: Vec::new(),
            theme: Theme::default(),
            calm: false,
            last_frame: None,
            last_refresh: None,
            awaited: true,
            memory: 0,
            stopped: None,
            fetching: 0,
        })
    }

    pub fn frame(&mut self, time: f64) -> bool {
        self.read_inbox();
        let seconds = self.last_frame.map_or(0.0, |last| (time - last).clamp(0.0, LONGEST_FRAME) / 1000.0);
        if !self.player.is_working() {
            let mut has_time = self.deadline(if self.player.is_racing() { WORK_BUDGET } else { FRAME_BUDGET });
            self.course.frame(&mut self.player, seconds, &mut has_time);
            self.guard_memory();
        } else if !self.awaited {
            self.turn();
        }
        self.hand_over();
        let is_last = !self.player.is_moving();
        let interval = if self.player.is_working() || self.player.is_racing() {
            BUSY_REFRESH
        } else {
            REFRESH[usize::from(self.player.is_steady())]
        };
        let thorough = is_last || self.last_refresh.is_none_or(|last| time - last >= interval);
        if thorough || !self.player.is_working() {
            self.show(thorough);
        }
        if thorough {
            self.last_refresh = Some(time);
        }
        self.last_frame = self.player.is_moving().then_some(time);
        self.last_frame.is_some()
    }

    pub fn begin(&mut self, text: &str) -> bool {
        self.read_inbox();
        (self.awaited, self.stopped) = (true, None);
        let is_free = !self.player.is_working();
        if is_free {
            self.player.begin(text);
            self.hand_over();
        }
        is_free
    }

    pub fn work(&mut self) -> Option<String> {
        self.read_inbox();
        // Nobody asked for those of a set-up, which may have taken the place of the awaited text.
        let is_set_up = self.player.is_setting_up();
        let records = self.turn().map(|records| if is_set_up { Vec::new() } else { records });
        self.host.wake();
        let json = match (records?, self.stopped.take()) {
            (_, Some(reason)) => serde_json::to_string(&reason),
            (records, None) => serde_json::to_string(&records),
        };
        self.awaited = false;
        self.hand_over();
        if self.app.is_none() && self.fetching == 0 {
            self.show(true);
        }
        json.ok()
    }

    pub fn receive(&mut self, name: String, ok: bool, text: String) {
        self.fetching -= 1;
        self.services.act.0.emit(Intent::Fetched(name, if ok { Ok(text) } else { Err(text) }));
    }

    pub fn play(&mut self, playing: bool) {
        self.services.act.0.emit(Intent::Play(playing));
    }

    #[wasm_bindgen(js_name = next)]
    pub fn next_step(&mut self) {
        self.services.act.0.emit(Intent::NextStep);
    }

    pub fn reset(&mut self) {
        self.services.act.0.emit(Intent::Reset(None));
    }

    pub fn speak(&mut self, language: &str) {
        self.services.act.0.emit(Intent::Learn(Learn::Speak(Language::named(language), false)));
    }

    pub fn restyle(&mut self, calm: bool) {
        self.calm = calm;
        self.inbox.borrow_mut().resized = true;
        self.host.wake();
    }

    pub fn link(&self) -> Result<String, JsError> {
        let fragment = self.player.link_fragment().map_err(|error| JsError::new(&error.message))?;
        Ok(format!("{}#{fragment}", self.player.home))
    }

    pub fn keep(&mut self) {
        self.read_inbox();
        self.player.keep(true);
    }

    pub fn digest(&self) -> String {
        format!("{:016x}", self.player.world().digest())
    }
}

impl Cluster {
    /// Tells whether there is time and memory to go on.
    fn deadline(&self, milliseconds: f64) -> impl FnMut() -> bool + use<> {
        let (clock, end, room) = (self.clock.clone(), self.clock.now() + milliseconds, self.room());
        move || clock.now() < end && memory() <= room
    }

    fn room(&self) -> usize {
        self.memory.max(self.player.memory_budget())
    }

    fn guard_memory(&mut self) {
        if memory() > self.room() {
            self.stopped = self.course.run_short(&mut self.player).or(self.stopped.take());
            self.last_refresh = None;
        }
        self.memory = memory();
    }

    /// One turn of unpaced work. Gives its records once it has ended.
    fn turn(&mut self) -> Option<Vec<Rc<Record>>> {
        // A recording that has just been opened may rightly have passed the budget of a run.
        let (mut has_time, room) = (self.deadline(WORK_BUDGET), self.room());
        let (start, records) = (self.clock.now(), self.course.work(&mut self.player, &mut has_time));
        if records.is_none() {
            self.player.worked += self.clock.now() - start;
        }
        self.memory = self.memory.max(memory().min(room));
        self.guard_memory();
        self.last_refresh = self.last_refresh.filter(|_| records.is_none());
        records
    }

    fn read_inbox(&mut self) {
        let Inbox { mut intents, resized } = self.inbox.take();
        // Dragging the timeline asks for more moments than there are frames to show them in.
        intents.reverse();
        intents.dedup_by(|earlier, later| matches!((earlier, later), (Intent::Seek(_), Intent::Seek(_))));
        if resized {
            self.fit();
        }
        if resized || !intents.is_empty() {
            self.last_refresh = None;
        }
        for intent in intents.into_iter().rev() {
            self.course.apply(intent, &mut self.player);
        }
        self.hand_over();
    }

    /// Gives the loader the events, a copy of the run, the downloads, and the names of the files that are wanted.
    fn hand_over(&mut self) {
        for name in self.player.take_wanted() {
            self.host.fetch(&name);
            self.fetching += 1;
        }
        self.player.keep(false);
        for announcement in self.player.take_announcements() {
            self.host.announce(announcement.name(), &serde_json::to_string(&announcement).unwrap_or_default());
        }
        self.backup.take(&self.player, self.clock.now()).inspect(|recording| self.host.record(recording));
        self.player.take_downloads().iter().for_each(|(name, text)| self.host.save(name, text));
    }

    /// Sizes the canvases to the stage, and has everything drawn again in the theme's colours.
    fn fit(&mut self) {
        let Some(stage) = self.services.stage.cast::<Element>() else { return };
        let size = Point::new(stage.client_width() as f32, stage.client_height() as f32);
        let canvases = std::iter::successors(stage.first_element_child(), Element::next_element_sibling).take(3);
        self.layers = canvases.filter_map(|canvas| Layer::new(canvas.unchecked_into(), size)).collect();
        self.theme = Theme::read(&self.root);
        self.player.resize(size, self.calm);
    }

    fn show(&mut self, thorough: bool) {
        if let Some((size, picture)) = self.player.take_picture() {
            super::canvas::save(size, &picture, &Theme::read(&self.root));
        }
        for (layer, picture) in self.layers.iter_mut().zip(self.player.draw(thorough)) {
            picture.inspect(|picture| layer.paint(picture, &self.theme));
        }
        let changed = thorough
            .then(|| self.course.page(&mut self.player, &self.views))
            .filter(|page| self.page.as_ref() != Some(page));
        if let Some(page) = changed {
            let props = AppProps { page: self.page.insert(page).clone(), services: self.services.clone() };
            match &mut self.app {
                Some(app) => app.update(props),
                None => self.app = Some(Renderer::with_root_and_props(self.root.clone().into(), props).render()),
            }
        }
    }
}

/// In bytes.
fn memory() -> usize {
    core::arch::wasm32::memory_size::<0>().saturating_mul(1 << 16)
}

/// Gives the callback that starts watching the stage's size, once the stage exists.
fn watch_size(stage: NodeRef, resized: Callback<()>) -> Callback<()> {
    let report = Closure::<dyn Fn()>::new(move || resized.emit(()));
    let observer = ResizeObserver::new(report.as_ref().unchecked_ref());
    Callback::from(move |()| {
        if let (Ok(observer), Some(stage), _alive) = (&observer, stage.cast::<Element>(), &report) {
            observer.observe(&stage);
        }
    })
}
