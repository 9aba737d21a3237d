//! Each panel, held against what the engine does.

use super::*;
use crate::model::Consistency;

const TWO_DATACENTERS: &str = "cluster nodes=4 dc=east num_tokens=2\ncluster nodes=4 dc=west num_tokens=2";

macro_rules! panel {
    ($screen:expr, $tab:ident) => {
        match $screen.player.panel(Tab::$tab) {
            Panel::$tab(data, ..) => data,
            other => panic!("{other:?}"),
        }
    };
}

impl Screen {
    fn levels(&mut self, write: Consistency, read: Consistency) -> Levels {
        self.choose(Choice::Level(0, write));
        self.choose(Choice::Level(1, read));
        panel!(self, Levels)
    }

    fn anomalies(&mut self) -> Vec<(&'static str, String)> {
        self.page();
        self.choose(Choice::Filter(Filter::Anomalies));
        panel!(self, Clients).rows.into_iter().map(|told| (told.anomaly.unwrap().0, told.text)).collect()
    }

    /// Leaves one replica of `alice` without her move to Oslo, and gives it.
    fn miss_a_write(&mut self) -> NodeId {
        let stale = self.page().stage.unwrap().1.replicas[2];
        self.exec(&format!(
            "nodetool -h all disablehandoff\nstop {stale}\nUPDATE users SET city = 'Oslo' WHERE login = 'alice';\nstart {stale}"
        ));
        stale
    }
}

#[test]
fn every_panel_is_a_view_and_has_something_to_say_of_a_bare_cluster() {
    for script in ["cluster nodes=1", "cluster nodes=2\ncrash all"] {
        let mut screen = Screen::new(script);
        for (tab, name) in Tab::ALL {
            assert_eq!(screen.player.page(&Views::parse(name).unwrap()).panels[0].tab, tab);
        }
    }
}

#[test]
fn a_level_is_shown_as_met_exactly_when_a_write_at_it_succeeds() {
    let mut screen = Screen::new(&commands::scene(TWO_DATACENTERS));
    let replicas: Vec<NodeId> = panel!(screen, Levels).replicas.iter().map(|(node, _)| *node).collect();
    let survives = panel!(screen, Levels).rows.into_iter().map(|row| format!("{}: {}", row.level, row.survives));
    assert_eq!(
        survives.collect::<Vec<_>>().join("; "),
        "ANY: 6; ONE: 5; TWO: 4; THREE: 3; QUORUM: 2; ALL: 0; LOCAL_ONE: 2 in east; LOCAL_QUORUM: 1 in east; \
         EACH_QUORUM: 1 in east, 1 in west"
    );
    screen.exec("traffic off");
    for place in [3, 0, 4, 1, 2, 5] {
        screen.exec(&format!("stop {}", replicas[place]));
        for row in panel!(screen, Levels).rows {
            let write = format!("CONSISTENCY {}\nUPDATE users SET city = 'Oslo' WHERE login = 'alice';", row.level);
            assert_eq!(screen.player.session().clone().exec(&write)[1].ok, row.met, "{row:?} after {place}");
        }
    }
}

#[test]
fn the_replicas_panel_claims_no_more_than_it_has_read() {
    let mut screen = Screen::new(&commands::scene("cluster nodes=3"));
    screen.exec("traffic off\nCREATE TABLE wide (id text, at int, PRIMARY KEY (id, at));\nCONSISTENCY ALL");
    (0..25).for_each(|at| screen.exec(&format!("INSERT INTO wide (id, at) VALUES ('a', {at});")));
    assert_eq!(panel!(screen, Replicas).verdict, "The replicas of “a” agree on its first 20 rows.");
    screen.exec("nodetool -h n2 flush\ncorrupt n2 wide");
    assert_eq!(panel!(screen, Replicas).verdict, "A read of “a” fails on n2.");
}

#[test]
fn the_overlap_is_right_across_datacenters() {
    use Consistency::*;
    let mut screen = Screen::new(&commands::scene(TWO_DATACENTERS));
    for (write, read, sum) in [
        (Quorum, Quorum, "R 4 + W 4 > RF 6"),
        (LocalQuorum, LocalQuorum, "R 2 + W 2 > RF 3"),
        (EachQuorum, LocalQuorum, "R 2 + W 2 > RF 3"),
        (EachQuorum, Three, "R 3 + W 4 > RF 6"),
        (All, LocalOne, "R 1 + W 6 > RF 6"),
        (LocalQuorum, Quorum, "R 4 + W 2 ≤ RF 6"),
        (Quorum, LocalQuorum, "R 2 + W 4 ≤ RF 6"),
        (EachQuorum, LocalOne, "R 1 + W 2 ≤ RF 3"),
        (Any, All, "R 6 + W 0 ≤ RF 6"),
    ] {
        let levels = screen.levels(write, read);
        assert_eq!((&*levels.sum, levels.tone == words::Tone::Good), (sum, sum.contains('>')), "{write} {read}");
    }
    let mut small = Screen::new(&commands::scene("cluster nodes=2"));
    assert!(small.levels(Three, One).verdict.contains("always fails"));
}

#[test]
fn paxos_rounds_and_batches_are_headed_in_order() {
    let headings = |statement: &str| {
        let mut screen = Screen::new("");
        screen.exec(&format!("{statement}\nrun 1s"));
        let steps = panel!(screen, Request).steps.into_iter().filter(|step| step.heading);
        steps.map(|step| step.text.rsplit(" · ").next().unwrap().to_string()).collect::<Vec<_>>()
    };
    let insert = |key: &str| format!("INSERT INTO users (login, city) VALUES ('{key}', 'Oslo')");
    assert_eq!(headings(&format!("{} IF NOT EXISTS;", insert("new"))), ["prepare", "read", "propose", "commit"]);
    assert_eq!(
        headings(&format!("BEGIN BATCH {}; {}; APPLY BATCH;", insert("a"), insert("b"))),
        ["log it on other nodes", "write each partition", "remove it from the log"]
    );
}

#[test]
fn the_map_of_beliefs_counts_what_every_node_believes() {
    let mut screen = Screen::new("cluster nodes=30 racks=3 num_tokens=1\npartition rack2\nrun 60s");
    let beliefs = panel!(screen, Gossip);
    let Matrix::Map(map) = beliefs.matrix else { panic!("thirty nodes are a map") };
    let unreachable: usize = screen.world().nodes().map(|node| node.gossiper().unreachable().len()).sum();
    let down: usize = map.runs.iter().filter(|run| run.3 == "down").map(|run| run.2).sum();
    assert_eq!((down, unreachable, &map.seams[..]), (400, 400, &[10, 20][..]));
    assert_eq!(map.doubts[0], (NodeId(2), [20, 0, 9]));
    // Nobody watched it happen, and yet the chart has the whole rise.
    assert!(beliefs.chart.series[1].strokes[0].len() > 100, "{:?}", beliefs.chart);
}

#[test]
fn hints_are_counted_as_the_nodes_hold_them_until_the_window_closes() {
    let mut screen = Screen::new("");
    screen.exec("stop n3\nrun 20s");
    let held: u32 = screen.world().nodes().map(|node| node.store().hint_count(NodeId(3))).sum();
    let owed = panel!(screen, Hints).targets.remove(0);
    assert!(
        held > 10 && owed.total == held && owed.window.0 < 0.01 && owed.oldest[0].1.contains("city = "),
        "{owed:?}"
    );
    assert!(owed.state.starts_with(&format!("{} has marked it down", owed.holders[0].0)), "{owed:?}");
    screen.exec("skip 4h");
    assert!(panel!(screen, Hints).targets[0].state.contains("window has closed"));
    screen.exec("start n3\nuntil hints = 0");
    assert!(matches!(screen.player.panel(Tab::Hints), Panel::Empty(..)));
}

#[test]
fn trees_differ_along_one_path_and_belong_to_their_moment() {
    let mut screen = Screen::new("");
    screen.exec("traffic off\nsettle");
    let stale = screen.miss_a_write();
    let before = screen.world().time();
    screen.run(&format!("nodetool -h {stale} repair"));
    let is_sign = |shape: &Shape| matches!(&shape.form, Form::Text { text, .. } if text == "≠");
    screen.until(20.0, |screen| screen.layers[1].0.iter().any(is_sign));
    let trees = panel!(screen, Repair);
    let shown = &trees.comparisons[trees.shown];
    assert!(shown.pair.contains(&stale) && shown.differing == 1, "{shown:?}");
    assert!(shown.levels.iter().all(|level| level.iter().filter(|(_, same)| !same).count() == 1));

    let after = screen.world().time();
    screen.player.apply(Intent::Seek(before + Span(-1)));
    assert!(matches!(screen.player.panel(Tab::Repair), Panel::Empty(..)));
    screen.player.apply(Intent::Seek(after));
    assert_eq!(panel!(screen, Repair), trees);
}

#[test]
fn a_stale_read_is_marked_unasked_in_a_short_run_and_a_long_one() {
    for age in ["1s", "10m"] {
        let mut screen = Screen::new("");
        screen.exec(&format!("run {age}"));
        assert_eq!(screen.anomalies(), []);
        let stale = screen.miss_a_write();
        let before = screen.world().time();
        screen.run(&format!("via {stale}\nCONSISTENCY ONE\nrun 1ms\nSELECT city FROM users WHERE login = 'alice';"));
        screen.until(12.0, |screen| screen.page().caption.text.contains("stale read"));
        assert_eq!(screen.anomalies(), [("stale read", "SELECT city FROM users WHERE login = 'alice';".into())]);
        let is_marked = |screen: &mut Screen| {
            screen.page().transport.marks.0.iter().any(|(_, line)| line.kind.class() == "anomaly")
        };
        assert!(is_marked(&mut screen));

        screen.player.apply(Intent::Seek(before));
        screen.exec("heal");
        assert!(screen.anomalies().is_empty() && !is_marked(&mut screen));
    }
}

#[test]
fn the_anomalies_of_background_clients_are_those_that_check_finds() {
    let mut screen = Screen::new("");
    screen.exec("run 3m\nnodetool -h all disablehandoff\nlose MUTATION_REQ to n1 n2");
    screen
        .exec("traffic users rate=20 reads=50 keys=90 consistency=ONE token_aware=false\nrun 12s\ntraffic users rate=20 reads=0 keys=900\nrun 5s\ncrash n6\ntraffic off\nrun 15s");
    screen.player.apply(Intent::Play(false));
    screen.page();
    let mut found = crate::check::Report::of(screen.player.session().history(), screen.world()).anomalies;
    found.retain(|anomaly| anomaly.kind == crate::check::Kind::StaleRead);
    assert!((5..100).contains(&found.len()), "{}", found.len());
    assert!(found.iter().all(|anomaly| screen.player.run.chronicle.finding(anomaly.subject.ticket).is_some()));
}

#[test]
fn latency_counts_what_clients_were_told_and_follows_a_seek() {
    let mut screen = Screen::new("");
    screen.exec("run 10s");
    let (healthy, then) = (panel!(screen, Latency), screen.world().time());
    screen.exec("run 1ms\nstop n1 n2 n4\nrun 20s");
    let (figures, counts) = (panel!(screen, Latency).figures, screen.world().traffic_counts());
    let failed: u64 = figures
        .iter()
        .filter(|figure| figure.2 == words::Tone::Bad)
        .map(|figure| figure.1.parse::<u64>().unwrap())
        .sum();
    assert!(failed > 5 && failed == counts.failed, "{figures:?} {counts:?}");
    screen.player.apply(Intent::Seek(then));
    assert_eq!(panel!(screen, Latency), healthy);
}

#[test]
fn each_strategy_shelves_every_sstable_in_its_own_way() {
    for class in ["SizeTiered'", "Leveled'", "Unified'", "TimeWindow', 'compaction_window_unit': 'MINUTES'"] {
        let class = class.replacen('\'', "CompactionStrategy'", 1);
        let mut screen = Screen::new("");
        screen.exec(&format!(
            "ALTER TABLE users WITH compaction = {{'class': '{class}}};\ntraffic users rate=9 keys=900\nrun 150s"
        ));
        let Inside::Anatomy(anatomy) = screen.player.inspector().unwrap().inside else { panic!("n1 has a table") };
        assert_eq!(anatomy.shelves.iter().map(|shelf| shelf.files.len()).sum::<usize>(), anatomy.files.len());
        assert!(anatomy.shelves.len() > 1, "{class}: {:?}", anatomy.shelves);
        assert_eq!(anatomy.over_tokens.is_some(), class.starts_with(['L', 'U']));
        if class.starts_with('L') {
            let above = anatomy.shelves[1..].iter().flat_map(|shelf| &shelf.files);
            assert!(above.clone().count() > 1 && above.clone().all(|(_, reach)| reach.row == 0));
        }
    }
}
