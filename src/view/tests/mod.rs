//! The picture is the engine: what is drawn is compared with what the world holds and reports.

mod files;
mod panels;
mod tools;
mod waiting;

use super::bands::arc_of;
use super::motion::Mark;
use super::pace::Mode;
use super::shape::text_width;
use super::*;
use crate::model::{NodeId, Random, Span, Time, TokenRange};
use crate::sim::World;

const FRAME: f64 = 1.0 / 60.0;

/// A player with the pictures that a canvas would be showing.
struct Screen {
    player: Player,
    layers: [Picture; 3],
}

impl Screen {
    fn new(script: &str) -> Screen {
        let mut player = Player::new(script, 1, true);
        let records = player.work(&mut || true).unwrap();
        assert!(records.iter().all(|record| record.ok), "{records:?}");
        player.resize(Point::new(800.0, 720.0), false);
        let mut screen = Screen { player, layers: Default::default() };
        screen.frame();
        screen
    }

    fn frame(&mut self) {
        self.player.frame(None, FRAME, &mut || true);
        for (layer, picture) in self.layers.iter_mut().zip(self.player.draw(true)) {
            *layer = picture.unwrap_or_else(|| std::mem::take(layer));
        }
    }

    /// Plays until something holds, and gives the seconds that took on screen.
    fn until(&mut self, limit: f64, mut done: impl FnMut(&mut Screen) -> bool) -> f64 {
        let mut seconds = 0.0;
        while !done(self) {
            self.frame();
            seconds += FRAME;
            assert!(seconds < limit, "still waiting after {limit} s: {}", self.page().caption.text);
        }
        seconds
    }

    fn watch(&mut self, seconds: f64) {
        (0..(seconds / FRAME) as u32).for_each(|_| self.frame());
    }

    fn run(&mut self, script: &str) {
        self.player.apply(Intent::Run(script.into()));
    }

    /// Without pacing.
    fn exec(&mut self, script: &str) {
        self.player.begin(script);
        let records = self.player.work(&mut || true).unwrap();
        assert!(records.iter().all(|record| record.ok), "{records:?}");
    }

    fn choose(&mut self, choice: Choice) {
        self.player.apply(choice.into());
    }

    fn world(&self) -> &World {
        self.player.world()
    }

    fn page(&mut self) -> Page {
        self.player.page(&Views::parse("full").unwrap())
    }

    fn hatched(&self) -> Vec<Arc> {
        let arcs = self.layers[0].0.iter().filter(|shape| matches!(shape.pen, Pen::Hatch(_)));
        arcs.filter_map(|shape| if let Form::Arc(arc) = shape.form { Some(arc) } else { None }).collect()
    }

    fn is_settled(&mut self) -> bool {
        !self.world().is_changing_ring() && self.player.session().running().next().is_none()
    }
}

#[test]
fn the_hatched_arcs_are_exactly_the_ranges_that_move() {
    for change in ["add", "nodetool -h n2 decommission"] {
        let mut screen = Screen::new("");
        let before = screen.world().ring().clone();
        assert!(screen.hatched().is_empty());
        screen.run(change);
        screen.until(3.0, |screen| screen.world().ring().is_changing());
        let (hatched, layout) = (screen.hatched(), screen.player.stage.layout.clone());
        screen.until(8.0, Screen::is_settled);
        assert!(screen.hatched().is_empty());

        // Judged by the rings before and after, not by the list of movements that the picture was drawn from.
        let (after, replication) = (screen.world().ring(), screen.player.focus.replication(screen.world()));
        let (mut random, mut moved) = (Random::new(1, "test", 0), 0);
        for token in (0..2000).map(|_| before.partitioner().random_token(&mut random)) {
            let (old, new) = (before.replicas(replication, token), after.replicas(replication, token));
            let turn = arc_of(&layout, before.partitioner(), TokenRange { start: token, end: token }, 0.0).from;
            let is_hatched =
                hatched.iter().any(|arc| [turn, turn + 1.0].iter().any(|turn| (arc.from..arc.to).contains(turn)));
            assert_eq!(is_hatched, new.iter().any(|node| !old.contains(node)), "{change}: token {token}");
            moved += u32::from(is_hatched);
        }
        assert!((200..1500).contains(&moved), "{moved}");
    }
}

#[test]
fn each_drawn_flush_is_a_flush_that_happened() {
    let mut screen = Screen::new("");
    let flushes = |screen: &Screen, node: u16| {
        screen.world().node(NodeId(node)).unwrap().store().tables()[0].counters.memtable_switches
    };
    let before: Vec<u32> = (1..=6).map(|node| flushes(&screen, node)).collect();
    let (mut drawn, mut landed) = ([0; 6], Vec::new());
    for frame in 0..2400 {
        if frame == 2300 {
            screen.run("traffic off");
        }
        screen.frame();
        for (age, mark) in &screen.player.stage.marks.fading {
            if let (0.0, Mark::Storage(node, crate::storage::StorageEvent::Flushed { .. })) = (*age, mark) {
                let centre = screen.player.stage.layout.seat_of(*node).unwrap().centre;
                let is_ripple = |shape: &Shape| matches!(shape.form, Form::Arc(arc) if arc.centre == centre);
                drawn[node.index() - 1] += u32::from(screen.layers[1].0.iter().any(is_ripple));
            }
        }
        let Inside::Anatomy(anatomy) = screen.player.inspector().unwrap().inside else { panic!("n1 has a table") };
        landed.extend(
            anatomy.files.iter().filter(|file| file.arrival == Some(Arrival::Flushed)).map(|file| file.generation),
        );
        landed.dedup();
        if frame == 600 {
            assert!(!landed.is_empty(), "a visitor sees a flush land in the first ten seconds");
        }
    }
    let happened: Vec<u32> = (1..=6).map(|node| flushes(&screen, node) - before[usize::from(node) - 1]).collect();
    assert_eq!(drawn[..], happened);
    assert!(happened.iter().all(|&count| count >= 2) && landed.len() as u32 <= happened[0], "{happened:?} {landed:?}");
}

#[test]
fn the_phi_arc_is_the_detectors_value() {
    let mut screen = Screen::new("");
    screen.run("crash n5");
    screen.player.apply(Intent::SeenBy(Some(NodeId(2))));
    let centre = screen.player.stage.layout.seat_of(NodeId(5)).unwrap().centre;
    let seconds = screen.until(30.0, |screen| {
        screen.frame();
        let gossiper = screen.world().node(NodeId(2)).unwrap().gossiper();
        let dial = screen.layers[2].0.iter().find_map(|shape| match shape.form {
            Form::Arc(arc) if arc.centre == centre && shape.colour == Colour::Danger && shape.opacity == 1.0 => {
                Some(arc.to)
            }
            _ => None,
        });
        let phi = gossiper.phi(NodeId(5), screen.world().time());
        assert_eq!(dial, Some((phi / 8.0).min(1.0) as f32));
        !gossiper.is_alive(NodeId(5))
    });
    // Each round of the loop is two frames.
    assert!((16.0..26.0).contains(&(2.0 * seconds)), "{seconds}");
}

#[test]
fn a_followed_request_slows_time_and_shows_no_reply_before_its_request() {
    let mut screen = Screen::new("");
    screen.player.apply(Intent::Write);
    let started = screen.world().time();
    let mut rows = 0;
    let seconds = screen.until(6.0, |screen| {
        let Panel::Request(sequence) = screen.player.panel(Tab::Request) else { panic!("a request is followed") };
        assert!(sequence.steps.len() >= rows && sequence.arrows.iter().all(|arrow| arrow.from.1 <= arrow.to.1));
        rows = sequence.steps.len();
        sequence.tone == words::Tone::Good
    });
    let (answered, _) = screen.player.trace.as_ref().unwrap().outcome().unwrap();
    assert!(seconds > 1.0 && answered - started < Span::millis(3), "{seconds} s");
    screen.until(3.0, |screen| screen.player.pace.mode == Mode::Steady);
    assert!(screen.page().caption.text.contains("QUORUM needs 2 of 3"));
    let Inside::Anatomy(anatomy) = screen.player.inspector().unwrap().inside else { panic!("a node is selected") };
    assert!(anatomy.keys[0].marked, "the inspector has turned to a replica, where the write is seen to land");
    let transcript = screen.page().console.unwrap();
    assert!(
        transcript.exchanges.last().unwrap().input.starts_with("INSERT INTO demo.users (login, city) VALUES ('alice'")
    );
}

#[test]
fn five_quick_clicks_join_five_nodes_each_within_seconds() {
    let mut screen = Screen::new("");
    (0..5).for_each(|_| screen.player.apply(Intent::AddNode));
    screen.until(5.0 * 4.5, Screen::is_settled);
    assert_eq!(screen.world().ring().members().len(), 11);
    assert_eq!(screen.world().traffic_counts().failed, 0);
}

#[test]
fn remove_decommissions_the_living_removes_the_dead_and_offers_force() {
    let mut screen = Screen::new(&commands::scene("cluster nodes=5 num_tokens=4"));
    screen.player.apply(Intent::Remove);
    screen.until(6.0, Screen::is_settled);
    screen.run("crash n2");
    screen.player.apply(Intent::Remove);
    screen.until(6.0, Screen::is_settled);
    assert_eq!(screen.world().machines().map(|machine| machine.id.0).collect::<Vec<_>>(), [3, 4, 5]);

    screen.player.apply(Intent::Remove);
    screen.until(1.0, Screen::is_settled);
    let caption = screen.page().caption;
    assert!(caption.text.contains("replication factor in keyspace demo"), "{caption:?}");
    screen.player.apply(caption.offer.clone().unwrap().intent);
    screen.until(6.0, Screen::is_settled);
    assert_eq!(screen.world().ring().members().len(), 2);
}

#[test]
fn the_replicas_panel_marks_the_one_that_missed_a_write() {
    let mut screen = Screen::new("");
    let stale = screen.page().stage.unwrap().1.replicas[2];
    screen.run(&format!("stop {stale}\nUPDATE users SET city = 'Oslo' WHERE login = 'alice';"));
    screen.until(10.0, Screen::is_settled);
    let Panel::Replicas(versions) = screen.player.panel(Tab::Replicas) else { panic!("a key is marked") };
    for row in versions.rows {
        let (entry, is_stale) = &row.cells[0];
        let expected = if row.node == stale { ("London", true) } else { ("Oslo", false) };
        assert_eq!((entry.as_ref().unwrap().value.as_str(), *is_stale), expected);
    }
}

#[test]
fn scrubbing_replays_the_run_and_acting_in_the_past_can_be_undone() {
    let mut screen = Screen::new("");
    screen.watch(3.0);
    screen.run("crash n4");
    screen.watch(4.0);
    let (end, digest) = (screen.world().time(), screen.world().digest());
    let history = screen.player.panel(Tab::History);

    screen.player.apply(Intent::Seek(Time(1_000_000)));
    assert!(screen.world().node(NodeId(4)).is_some());
    screen.watch(4.0);
    screen.player.apply(Intent::Seek(end));
    assert_eq!((screen.world().digest(), screen.player.panel(Tab::History)), (digest, history));

    screen.player.apply(Intent::Seek(Time(1_000_000)));
    screen.run("nodetool status");
    assert!(screen.player.session().is_in_the_past(), "looking does not fork");
    screen.run("crash n6");
    screen.watch(5.0);
    assert!(screen.world().node(NodeId(4)).is_some() && screen.world().node(NodeId(6)).is_none());
    screen.player.apply(Intent::Undo);
    screen.player.apply(Intent::Seek(end));
    assert_eq!((screen.world().digest(), screen.page().transport.can_redo), (digest, true));
}

#[test]
fn steps_can_be_taken_back_and_a_pause_comes_to_rest() {
    let mut screen = Screen::new("");
    screen.player.apply(Intent::Read);
    let mut moments = Vec::new();
    for _ in 0..8 {
        moments.push((screen.world().time(), screen.world().digest(), screen.player.panel(Tab::Request)));
        screen.player.apply(Intent::Step);
    }
    for moment in moments.into_iter().rev() {
        screen.player.apply(Intent::StepBack);
        assert_eq!((screen.world().time(), screen.world().digest(), screen.player.panel(Tab::Request)), moment);
    }
    screen.until(2.0, |screen| !screen.player.is_moving());
}

#[test]
fn what_is_written_on_a_node_stays_inside_it() {
    for (nodes, size) in [3, 6, 12, 30, 120].into_iter().flat_map(|nodes| [(nodes, 358.0), (nodes, 760.0)]) {
        let mut screen = Screen::new(&commands::scene(&format!("cluster nodes={nodes} racks=3 num_tokens=2")));
        screen.player.resize(Point::new(size, size), false);
        screen.run("crash n2");
        screen.player.apply(Intent::Write);
        screen.watch(0.7);
        let layout = &screen.player.stage.layout;
        let discs =
            layout.seats.iter().map(|seat| (seat.centre, seat.radius)).chain([(layout.centre, layout.client_radius)]);
        for shape in &screen.layers[2].0 {
            let Form::Text { centre, text, size, .. } = &shape.form else { continue };
            let holds = |(middle, radius): (Point, f32)| {
                let offset = *centre - middle;
                Point::new(offset.x.abs() + text_width(text, *size) / 2.0, offset.y.abs() + size * 0.4).length()
                    < radius
            };
            assert!(discs.clone().any(holds), "{nodes} nodes: {text}");
        }
    }
}

#[test]
fn every_menu_item_is_understood() {
    use intent::MenuId::*;
    for cluster in [
        "cluster nodes=4 num_tokens=1",
        "cluster nodes=3 dc=a racks=3\ncluster nodes=3 dc=b\ncrash n1",
        "cluster nodes=3 dc=a racks=3\ncluster nodes=3 dc=b",
    ] {
        let (declared, rest) =
            cluster.split_once("\ncrash").map_or((cluster, String::new()), |(a, b)| (a, format!("\ncrash{b}")));
        let script = commands::scene(declared) + &rest;
        let mut probe = Screen::new(&script).player;
        let items = [Consistency, Data, Table, Faults, Cluster, Node].map(|id| {
            probe.open_menu = Some(id);
            probe.menu(id, "").items.unwrap()
        });
        for item in items.concat() {
            let (Item::Action(Control { intent: Intent::Run(text), .. })
            | Item::Choice(Control { intent: Intent::Run(text), .. }, _)) = item
            else {
                continue;
            };
            let records = probe.session().clone().exec(&text);
            // With a node down, the cluster may well turn down what it has understood.
            let refused = |kind| {
                ["Refused", "WriteTimeout", "ReadTimeout", "OperationTimedOut"].contains(&kind) && !rest.is_empty()
            };
            assert!(
                records.iter().all(|record| record.error.as_ref().is_none_or(|error| refused(error.kind))),
                "{text}: {records:?}"
            );
        }
    }
}

#[test]
fn random_clicks_and_seeks_never_panic() {
    use intent::MenuId::*;
    for seed in 0..4 {
        let (mut screen, mut random) = (Screen::new(""), Random::new(seed, "clicks", 0));
        for _ in 0..250 {
            let (node, menu) =
                (NodeId(1 + random.below(8) as u16), *random.pick(&[Consistency, Data, Table, Faults, Node]).unwrap());
            screen.player.open_menu = Some(menu);
            let from_menu = match random.pick(&screen.player.menu(menu, "").items.unwrap()) {
                Some(Item::Action(control) | Item::Choice(control, _)) => control.intent.clone(),
                _ => Intent::Cancel,
            };
            let time = Time(i64::from(random.below(120_000_000)));
            let point = Point::new(random.below(800) as f32, random.below(720) as f32);
            let key = ["", "bo", "it's", "环:\\"][random.below(4) as usize];
            let intents = [
                Intent::AddNode,
                Intent::Write,
                Intent::Read,
                Intent::Remove,
                Intent::Step,
                Intent::StepBack,
                Intent::Undo,
                Intent::Redo,
                Intent::Dialog(Some(DialogId::Share)),
                Intent::Play(true),
                Intent::Seek(time),
                Intent::Select(node),
                Intent::SeenBy(Some(node)),
                Intent::Hover(Some(node)),
                Intent::Key(key.into()),
                Intent::Open(Some(random.below(6))),
                Intent::Tab(random.pick(&Tab::ALL).unwrap().0),
                Intent::Run(format!("crash {node}")),
                Intent::Run(format!("start {node}")),
                Choice::Catch.into(),
                Choice::Jump(random.chance(1, 2)).into(),
                Choice::Press(point).into(),
                Choice::Stroke(random.chance(2, 3).then_some(point)).into(),
                from_menu.clone(),
                from_menu,
            ];
            screen.player.apply(random.pick(&intents).unwrap().clone());
            screen.watch(f64::from(random.below(40)) * FRAME);
            assert!(!screen.page().caption.text.is_empty());
        }
    }
}
