//! Long work: it comes in slices, says how far it is, can be given up, and stops when memory runs short.

use super::*;

impl Screen {
    /// Works a slice at a time, and tells how many that took.
    fn slices(&mut self) -> usize {
        (1..).find(|_| self.player.work(&mut || false).is_some()).unwrap()
    }

    fn state(&self) -> (Time, u64) {
        (self.world().time(), self.world().digest())
    }
}

/// So much data that few snapshots are kept, with a write and a read far from any of them.
fn large_run() -> Screen {
    let mut screen = Screen::new(
        "cluster nodes=3 num_tokens=1
        config memtable_heap_space 64MiB
        CREATE KEYSPACE k WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
        CREATE TABLE k.t (id int PRIMARY KEY, v text) WITH compression = {'enabled': false};",
    );
    (0..12).for_each(|id| screen.exec(&format!("INSERT INTO k.t (id, v) VALUES ({id}, '{}');", "x".repeat(500_000))));
    for script in
        ["run 5h", "UPDATE k.t SET v = 'new' WHERE id = 1;\nrun 2h", "SELECT v FROM k.t WHERE id = 1;\nrun 6h"]
    {
        screen.exec(script);
    }
    screen.player.apply(Intent::Play(false));
    screen
}

#[test]
fn a_far_seek_undo_or_explanation_waits_in_slices_and_then_gives_what_it_would_at_once() {
    let mut screen = large_run();
    let (original, present) = (screen.player.run.clone(), screen.state());
    let read = original.session.journal().iter().rfind(|line| line.text.starts_with("SELECT")).unwrap();
    let (mut plain, moment) = (original.session.clone(), read.time + Span::seconds(3600));
    plain.seek(moment);

    screen.player.apply(Intent::Seek(moment));
    assert!(screen.player.work(&mut || false).is_none() && screen.state() == present);
    screen.player.apply(Intent::Cancel);
    assert!(!screen.player.is_working() && screen.state() == present);
    screen.player.apply(Intent::Seek(moment));
    assert!(screen.slices() > 5);
    assert_eq!(screen.state(), (moment, plain.world().digest()));
    assert_eq!(screen.player.session().history().cursor(), plain.history().cursor());

    for intent in [Intent::Why(Some(read.ticket)), Intent::Undo] {
        let mut outcome = |at_once: bool| {
            screen.player.run = original.clone();
            if intent == Intent::Undo {
                let mut cut = original.clone();
                cut.session.seek(moment);
                cut.session.cut_back(cut.session.mark());
                screen.player.run = cut;
                screen.player.pasts.leave(screen.player.past());
                screen.player.run = original.clone();
            }
            if at_once {
                screen.player.carry_out(intent.clone())
            } else {
                screen.player.apply(intent.clone())
            }
            assert_eq!(screen.slices() == 1, at_once, "{intent:?}");
            (screen.state(), screen.page().why)
        };
        let expected = outcome(true);
        assert!(expected.1.is_some() || expected.0.0 == moment);
        assert_eq!(outcome(false), expected);
    }
}

#[test]
fn a_slice_holds_few_statements_that_only_look() {
    let mut screen = Screen::new("");
    screen.player.begin(&"check\nnodetool ring\n".repeat(20));
    assert!(screen.slices() >= 19);
}

#[test]
fn a_script_races_only_while_it_outruns_the_console() {
    let mut screen = Screen::new("");
    screen.page();
    screen.run(&"SELECT city FROM users WHERE login = 'alice';\n".repeat(200));
    assert!(!screen.player.is_racing());
    screen.until(1.0, |screen| screen.player.is_racing());
    screen.until(2.0, Screen::is_settled);
    assert!(!screen.player.is_racing());
}

#[test]
fn an_endless_recording_shows_its_progress_and_stays_where_it_is_cancelled() {
    let mut screen = Screen::new("");
    let endless =
        "@recording format=1 engine=1 defaults=cassandra-5.0 seed=1\nrun 14d\n@view playing=true shown=5\n@end 14d";
    screen.player.apply(Intent::Type(endless.into()));
    assert_eq!(screen.page().busy, None);
    (0..40).for_each(|_| assert!(screen.player.work(&mut || false).is_none()));
    screen.player.worked = 500.0;
    let (busy, reached) = (screen.page().busy.unwrap(), screen.world().time());
    assert!(busy.detail.ends_with("run 14d") && busy.share == Some(reached.0 as f32 / (14.0 * 86_400e6)), "{busy:?}");
    screen.player.apply(Intent::Cancel);
    assert_eq!((screen.slices(), screen.world().time()), (1, reached));
    assert!(screen.page().busy.is_none() && !screen.player.playing);
}

#[test]
fn short_of_memory_it_pauses_in_any_work_and_what_it_saves_opens() {
    let rows: String = (0..5000).map(|row| format!("user{row},Oslo\n")).collect();
    for script in ["fill users rows=1000000", "run 14d", "COPY users FROM 'rows.csv';"] {
        let mut screen = Screen::new("");
        screen.player.files.add("rows.csv", &rows);
        screen.player.begin(&format!("{script}\ncrash n1"));
        (0..3).for_each(|_| assert!(screen.player.work(&mut || false).is_none()));
        assert!(screen.player.run_short().unwrap().contains("768 MiB"));
        assert!(!screen.player.is_working() && !screen.player.playing && screen.world().nodes().count() == 6);
        let offer = screen.page().alert.unwrap().offer.unwrap();
        screen.player.apply(offer.intent);
        let (stopped, (_, saved)) = (screen.state(), screen.player.take_downloads().remove(0));

        let budget = screen.player.memory_budget();
        screen.player.open_file(saved.to_string());
        // The run before goes first, and this one has more room.
        assert!(screen.player.run_short().is_none() && screen.player.memory_budget() > budget);
        screen.slices();
        assert_eq!((screen.state(), screen.page().alert), (stopped, None), "{script}");
    }
}

#[test]
fn what_is_done_in_one_paused_instant_keeps_its_lines_through_a_seek_and_an_undo() {
    let mut screen = Screen::new("");
    screen.watch(1.0);
    screen.player.apply(Intent::Revisit(screen.world().time()));
    let crashes = |screen: &Screen| {
        screen.player.run.chronicle.until(screen.world().time()).filter(|line| line.text.contains("crashes")).count()
    };
    ["crash n1", "crash n2"].into_iter().for_each(|script| screen.run(script));
    assert_eq!(crashes(&screen), 2);
    screen.player.apply(Intent::Undo);
    assert_eq!(crashes(&screen), 1);
}
