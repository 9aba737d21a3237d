use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use super::*;
use crate::view::page::{Page, Views};

fn file(name: &str) -> Result<String, String> {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("static").join(name)).map_err(|_| "404".into())
}

fn names() -> Vec<String> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/static/lessons")).unwrap();
    files.filter_map(|file| Some(file.unwrap().file_name().to_str()?.strip_suffix(".md")?.into())).collect()
}

fn lesson(name: &str) -> Rc<Lesson> {
    Lesson::parse(&file(&format!("lessons/{name}.md")).unwrap())
        .map(Rc::new)
        .unwrap_or_else(|why| panic!("{name}: {why}"))
}

#[derive(Default)]
struct Browser {
    items: RefCell<BTreeMap<String, String>>,
    history: RefCell<Vec<String>>,
    denied: bool,
}

impl Storage for Browser {
    fn get(&self, key: &str) -> Option<String> {
        self.items.borrow().get(key).cloned()
    }

    fn set(&self, key: &str, value: &str) -> bool {
        self.items.borrow_mut().extend((!self.denied).then(|| (key.into(), value.into())));
        !self.denied
    }

    fn own_run(&self) -> Option<u64> {
        None
    }

    fn set_own_run(&self, _: u64) {}

    fn now(&self) -> u64 {
        1
    }

    fn locate(&self, fragment: &str, is_new: bool) {
        self.history.borrow_mut().pop_if(|_| !is_new);
        self.history.borrow_mut().push(fragment.into());
    }
}

/// The app, as the element drives it.
struct App(Course, Player);

impl App {
    fn open(browser: &Rc<Browser>, fragment: &str) -> App {
        let options = Options::read(&|name| (name == "app").then(String::new)).unwrap();
        let mut player = Player::open(&options);
        player.keep_in(browser.clone());
        let mut app = App(Course::new(&options, Some(browser.clone()), fragment, &mut player), player);
        app.act(Intent::Hover(None));
        app
    }

    fn act(&mut self, intent: Intent) {
        self.0.apply(intent, &mut self.1);
        for name in self.1.take_wanted() {
            self.act(Intent::Fetched(name.clone(), file(&name)));
        }
        self.0.work(&mut self.1, &mut || true);
        self.1.keep(false);
    }

    fn learn(&mut self, learn: Learn) {
        self.act(Intent::Learn(learn));
    }

    /// Lets frames pass until nothing is being run, and tells for how many seconds they did.
    fn watch(&mut self) -> f64 {
        for frame in 0..20_000 {
            if self.1.jobs.is_empty() {
                return f64::from(frame) * 0.05;
            }
            self.0.frame(&mut self.1, 0.05, &mut || true);
            self.0.work(&mut self.1, &mut || true);
        }
        panic!("it never ended");
    }

    fn page(&mut self) -> Page {
        self.0.page(&mut self.1, &Views::all())
    }

    fn card(&mut self) -> Rc<Card> {
        self.page().desk.card.unwrap()
    }
}

#[test]
fn every_lesson_holds_and_has_a_question_and_a_final_challenge() {
    let mut faults = Vec::new();
    for name in names() {
        let lesson = lesson(&name);
        assert!(lesson.steps.iter().any(|step| !step.answers.is_empty()), "{name}");
        assert!(lesson.steps.last().unwrap().goal.is_some(), "{name}");
        let mistakes = [1, 2].map(|seed| check_lesson(&lesson, seed)).concat();
        faults.extend(mistakes.first().map(|mistake| format!("{name}: {mistake}")));
    }
    assert!(faults.is_empty() && names().len() >= 26, "{}", faults.join("\n"));
}

#[test]
fn the_checker_finds_each_kind_of_mistake_on_its_line() {
    let text = file("lessons/hints.md").unwrap();
    for (old, new, message) in [
        ("expect hints on n1 = 2", "expect hints on n1 = 3", "but it is 2"),
        ("{{hints on n1}}", "{{hunches}}", "{{hunches}} cannot be filled in"),
        ("key carol", "node n9", "no node 'n9'"),
        ("Yes `expect ok`", "Yes `expect not ok`", "Expected ok"),
        ("None `expect hints = 0`", "None `expect hints = 2`", "but it is 0"),
        ("expect n3 up\nexpect replicas agree", "expect n3 up", "met before the reader"),
        ("expect n3 up\nexpect replicas agree", "expect n3 down", "n3 is up"),
    ] {
        let line = text[..text.find(old).unwrap()].lines().count() + usize::from(text.contains(&format!("\n{old}")));
        let mistakes = check_lesson(&Rc::new(Lesson::parse(&text.replacen(old, new, 1)).unwrap()), 1);
        assert!(mistakes[0].line as usize == line && mistakes[0].message.contains(message), "{new}: {mistakes:?}");
    }
}

#[test]
fn a_step_is_the_same_whether_it_is_watched_skipped_linked_to_or_meddled_with() {
    let browser = Rc::default();
    let [mut watched, mut meddled] = [(); 2].map(|()| App::open(&browser, "#lesson=failure-detection"));
    for step in 1..=3 {
        watched.learn(Learn::Run);
        watched.watch();
        meddled.act(Intent::Run("stop n2".into()));
        meddled.watch();
        meddled.learn(Learn::Run);
        meddled.act(Intent::Run("start all".into()));
        meddled.learn(Learn::Skip);
        let mut linked = App::open(&browser, &format!("#lesson=failure-detection&step={step}"));
        linked.learn(Learn::Run);
        linked.learn(Learn::Skip);
        for other in [&mut meddled, &mut linked] {
            assert_eq!(other.1.world().digest(), watched.1.world().digest(), "step {step}");
            assert_eq!((&other.card().figures, &other.card().mistake), (&watched.card().figures, &None));
        }
        assert!(!watched.1.playing && watched.card().phase == Phase::Done);
        [&mut watched, &mut meddled].into_iter().for_each(|app| app.learn(Learn::Go(step)));
    }
}

#[test]
fn a_goal_is_judged_on_the_state_and_leaves_no_mark() {
    let browser = Rc::default();
    let mut app = App::open(&browser, "#lesson=consistency&step=6");
    let before = (app.1.world().digest(), app.1.recording().to_string());
    app.learn(Learn::Check);
    assert!(app.card().choices.refusal.as_ref().unwrap().contains("Expected row Quito"));
    assert_eq!((app.1.world().digest(), app.1.recording().to_string()), before);
    for (level, phase) in [("ALL", Phase::Ready), ("TWO", Phase::Done)] {
        app.act(Intent::Type(format!("CONSISTENCY {level}")));
        app.watch();
        assert_eq!(app.card().phase, phase);
    }
    assert_eq!(browser.get(PROGRESS_KEY).unwrap(), "ringside-progress 1\nconsistency 6 done");
}

#[test]
fn the_visitors_run_outlasts_a_lesson_until_they_act_in_its_sandbox() {
    let browser: Rc<Browser> = Rc::default();
    let runs = || browser.items.borrow().keys().filter(|key| key.starts_with("ringside-run")).count();
    let mut app = App::open(&browser, "");
    app.act(Intent::Run("crash n2".into()));
    let own = app.1.world().digest();
    for address in ["#lesson=hints", "#hashlab", "#lesson=tour&step=3"] {
        app.learn(Learn::Visit(address.into()));
        assert_ne!(app.1.world().digest(), own);
    }
    app.learn(Learn::Go(3));
    app.learn(Learn::Sandbox);
    assert!(app.page().desk.card.is_none() && app.1.world().schema().keyspace("shop").is_some());
    app.learn(Learn::Visit(String::new()));
    assert_eq!((app.1.world().digest(), runs()), (own, 1));
    assert_eq!(*browser.history.borrow(), ["#lesson=hints", "#hashlab", "#lesson=tour&step=4", "", ""]);

    app.learn(Learn::Visit("#lesson=hints".into()));
    app.learn(Learn::Sandbox);
    app.act(Intent::Run("crash n1".into()));
    assert_eq!(runs(), 2);
    (0..2).for_each(|_| app.act(Intent::Undo));
    assert_eq!(app.1.world().digest(), own);
}

#[test]
fn a_missing_lesson_and_denied_storage_are_said_and_cost_nothing() {
    for name in ["nope", "../index", ""] {
        let mut app = App::open(&Rc::default(), &format!("#lesson={name}"));
        assert!(app.page().alert.unwrap().text.contains("could not be opened"));
        assert_eq!(app.1.world().machines().count(), 6);
    }
    let mut app = App::open(&Rc::new(Browser { denied: true, ..Browser::default() }), "#lesson=tour&step=99");
    assert!(app.page().alert.unwrap().text.contains("progress cannot be saved") && app.card().step == 5);
}

#[test]
fn the_manuals_example_holds() {
    let example = include_str!("../../../docs/lessons.md").split("````").nth(1).unwrap().trim_start_matches("markdown");
    assert_eq!(check_lesson(&Rc::new(Lesson::parse(example).unwrap()), 1), []);
}

#[test]
fn every_step_holds_when_it_is_watched_and_takes_under_half_a_minute() {
    for name in names() {
        let mut app = App::open(&Rc::default(), &format!("#lesson={name}"));
        for step in 1..=app.card().lesson.steps.len() {
            app.learn(Learn::Run);
            assert!(app.watch() < 30.0, "{name}, step {step}");
            assert_eq!((app.card().phase, &app.card().mistake), (Phase::Done, &None), "{name}, step {step}");
            app.learn(Learn::Go(step));
        }
    }
}
