//! Opening messages, stepping, drawing a partition, and the forms.

use super::super::sheet::FieldId;
use super::*;
use crate::node::Verb;

impl Screen {
    fn sheet(&mut self, dialog: DialogId, entries: &[(FieldId, &str)]) -> std::rc::Rc<Sheet> {
        self.player.apply(Intent::Dialog(Some(dialog)));
        entries.iter().for_each(|(field, value)| self.choose(Choice::Enter(*field, value.to_string())));
        self.player.choices.sheet.clone().unwrap()
    }

    fn draw_line(&mut self, points: &[Point]) -> Option<String> {
        let actions = self.player.session().log().len();
        self.choose(Choice::Scissors(true));
        points.iter().for_each(|point| self.choose(Choice::Stroke(Some(*point))));
        self.choose(Choice::Stroke(None));
        self.player.session().log().get(actions).map(|entry| entry.text.to_string())
    }
}

#[test]
fn a_pressed_message_shows_its_write_and_can_be_dropped() {
    let mut screen = Screen::new("");
    screen.run("UPDATE users SET city = 'Oslo' WHERE login = 'alice';");
    let write = |screen: &Screen| {
        let is_write =
            |hop: &crate::sim::Hop| hop.verb == Some(Verb::MutationReq) && hop.progress(screen.world().time()) > 0.5;
        screen
            .player
            .stage
            .targets
            .iter()
            .copied()
            .find(|(_, hop)| is_write(hop) && hop.progress(screen.world().time()) < 1.0)
    };
    screen.until(3.0, |screen| write(screen).is_some());
    let (point, hop) = write(&screen).unwrap();
    screen.choose(Choice::Press(point));
    let page = screen.page();
    let letter = page.letter.unwrap();
    assert!(
        !page.transport.playing && letter.hop == hop && letter.fields[0].1.starts_with("alice: city = Oslo"),
        "{letter:?}"
    );
    screen.run(&letter.drop.clone().unwrap());
    assert!(screen.page().letter.unwrap().drop.is_err());
    screen.player.apply(Intent::Play(true));
    screen.until(10.0, Screen::is_settled);
    screen.watch(1.0);
    let Panel::Replicas(versions) = screen.player.panel(Tab::Replicas) else { panic!("a key is marked") };
    assert!(versions.verdict.starts_with(&format!("{} is behind", words::party(hop.to))), "{}", versions.verdict);
}

#[test]
fn every_message_of_a_request_can_be_opened_after_it_has_arrived() {
    let mut screen = Screen::new("");
    screen.exec("UPDATE users SET city = 'Oslo' WHERE login = 'alice' IF city = 'London';\nrun 1s");
    let Panel::Request(sequence) = screen.player.panel(Tab::Request) else { panic!("a request is followed") };
    let mut said = String::new();
    for arrow in sequence.arrows {
        screen.choose(Choice::Message(Some(arrow.hop)));
        said += &format!("{:?}", screen.page().letter.unwrap().fields);
    }
    for part in ["promised", "Ballot", "Digest", "alice: city = London", "alice: city = Oslo", "accepted", "True"] {
        assert!(said.contains(part), "{part}: {said}");
    }
}

#[test]
fn a_message_can_be_caught_in_an_idle_cluster() {
    let mut screen = Screen::new("cluster nodes=3");
    screen.choose(Choice::Catch);
    screen.frame();
    let page = screen.page();
    assert_eq!((page.letter.unwrap().hop.verb, page.stage.unwrap().0.messages.len()), (Some(Verb::GossipDigestSyn), 1));
}

#[test]
fn stepping_back_through_a_played_run_meets_the_events_that_stepping_on_does() {
    let mut screen = Screen::new("cluster nodes=3\nrun 30s");
    let mut step = |intent: &Intent| {
        screen.player.apply(intent.clone());
        (screen.world().time(), screen.page().caption.text.clone())
    };
    step(&Intent::StepBack);
    let back: Vec<_> = (0..10).map(|_| step(&Intent::StepBack)).collect();
    let on: Vec<_> = (0..9).map(|_| step(&Intent::Step)).collect();
    assert!(
        on.iter().eq(back[..9].iter().rev()) && on.iter().all(|(_, text)| text.contains("sends GOSSIP")),
        "{back:?} {on:?}"
    );
}

#[test]
fn the_timeline_marks_each_kind_and_jumps_between_them() {
    let mut screen = Screen::new("");
    screen.exec("run 10s\nstop n2\nrun 10s\nskip 2d\nrun 10s\nstart n2\nrun 20s");
    let marks = screen.page().transport.marks.clone();
    let of = |class: &str| marks.0.iter().find(|(_, line)| line.kind.class() == class).expect(class).1.clone();
    assert!(of("fault").shown < Time(Span::seconds(60).0) && of("topology").shown > Time(Span::seconds(86_400).0));
    assert!(of("storage").text.contains("flushed") && of("fault").time < of("skip").time);
    screen.player.apply(Intent::Seek(of("skip").time));
    screen.choose(Choice::Jump(false));
    assert_eq!(screen.world().time(), of("fault").time);
}

#[test]
fn a_line_a_loop_or_taps_part_the_nodes() {
    let mut screen = Screen::new("");
    let layout = screen.player.stage.layout.clone();
    let seat = |node| *layout.seat_of(NodeId(node)).unwrap();
    let below = seat(1).centre.y + seat(1).radius;
    assert_eq!(screen.draw_line(&[Point::new(350.0, below), Point::new(450.0, below)]).unwrap(), "partition n1 n4");
    let round: Vec<Point> = (0..11).map(|step| seat(5).centre.toward(step as f32 / 12.0, 70.0)).collect();
    assert_eq!(screen.draw_line(&round).unwrap(), "partition n5");
    assert_eq!(screen.draw_line(&[Point::new(0.0, 5.0), Point::new(99.0, 5.0)]), None);

    [3, 6, 2, 6].into_iter().for_each(|node| screen.player.apply(Intent::Select(NodeId(node))));
    let offer = screen.page().caption.offer.clone().unwrap();
    screen.player.apply(offer.intent);
    assert_eq!(&*screen.player.session().log().last().unwrap().text, "partition n2 n3");
}

#[test]
fn the_builder_runs_the_script_that_it_shows_and_refuses_too_much() {
    let mut screen = Screen::new("");
    for nodes in ["", "0", "2.5", "200"] {
        assert!(
            screen.sheet(DialogId::Builder, &[(FieldId::Datacenters, "2"), (FieldId::Nodes, nodes)]).script.is_err()
        );
    }
    let sheet = screen.sheet(DialogId::Builder, &[(FieldId::Nodes, "2"), (FieldId::Tokens, "7")]);
    screen.choose(Choice::Submit);
    let records = screen.player.work(&mut || true).unwrap();
    assert!(records.iter().all(|record| record.ok && sheet.script.as_ref().unwrap().contains(&*record.input)));
    assert_eq!(
        (screen.world().ring().tokens().len(), screen.player.focus.replication(screen.world()).factor()),
        (28, 4)
    );
    assert!(screen.page().dialog.is_none());
}

#[test]
fn every_fault_of_the_form_runs_on_a_pasted_cluster_with_awkward_names() {
    let mut screen = Screen::new("");
    let row = |state, host, rack| format!("{state} 10.0.0.{host} 1 KiB 4 ? null {rack}\n");
    let pasted = [
        "Datacenter: eu west\n".into(),
        row("UN", 1, "a/b"),
        row("UN", 2, "n1"),
        "Datacenter: all\n".into(),
        row("DN", 3, "r"),
        row("UN", 4, "r"),
    ];
    screen.player.apply(Intent::Type(pasted.concat()));
    assert!(screen.player.work(&mut || true).unwrap().iter().all(|record| record.ok));
    assert!(
        screen.world().node(NodeId(3)).is_none() && screen.page().caption.text.starts_with("4 nodes in 2 datacenters")
    );
    screen.exec("start n3");

    let choices = |sheet: &Sheet, field: usize| match &sheet.fields[field].input {
        Input::Choice(choices) => choices.iter().map(|(value, _)| value.clone()).collect::<Vec<_>>(),
        other => panic!("{other:?}"),
    };
    assert_eq!(
        choices(&screen.sheet(DialogId::Fault, &[]), 1),
        ["n1", "r", "n1", "n2", "n3 n4", "n1 n2", "all", "n2", "n3", "n4"]
    );
    for fault in choices(&screen.sheet(DialogId::Fault, &[]), 0) {
        for target in choices(&screen.sheet(DialogId::Fault, &[(FieldId::Fault, &fault)]), 1) {
            let script = screen.sheet(DialogId::Fault, &[(FieldId::Target, &target)]).script.clone().unwrap();
            assert!(screen.player.session().clone().exec(&script)[0].ok, "{script}");
        }
    }

    screen.player.apply(Intent::Type("Datacenter: a\nUN 10.0.0.1 1 KiB".into()));
    assert!(screen.player.choices.sheet.as_ref().unwrap().script.as_ref().unwrap_err().starts_with("Line 2"));
    assert_eq!(screen.world().machines().count(), 4);
}
