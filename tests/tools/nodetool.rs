//! What nodetool and sstabledump report is what the node holds and believes.

use crate::{Terminal, assert_has};

const CRATE: &str =
    "CREATE TABLE crate (id int PRIMARY KEY, label text); INSERT INTO crate (id, label) VALUES (1, 'a');";

fn states(status: &str) -> Vec<&str> {
    status.lines().filter(|line| line.contains("127.0.0.")).map(|line| &line[..2]).collect()
}

#[test]
fn status_is_one_nodes_belief() {
    let mut terminal = Terminal::new("partition n1 / n2 n3");
    assert_eq!(states(&terminal.ok("nodetool status")), ["UN", "UN", "UN"]);
    assert_eq!(states(&terminal.ok("run 60s\nnodetool -h n1 status")), ["UN", "DN", "DN"]);
    assert_eq!(states(&terminal.ok("nodetool --host=127.0.0.2 status")), ["DN", "UN", "UN"]);
    assert_has(&terminal.ok("nodetool describecluster"), "UNREACHABLE: [127.0.0.2, 127.0.0.3]");
}

#[test]
fn a_joining_node_shows_as_joining() {
    let records = Terminal::new("").session.exec("add &\nuntil n4 joining\nnodetool status\nnodetool -h n4 netstats");
    assert_eq!(states(&records[1].text), ["UN", "UN", "UN", "UJ"]);
    assert_has(&records[2].text, "Mode: JOINING");
}

#[test]
fn ownership_needs_a_keyspace_when_they_differ() {
    let mut terminal =
        Terminal::new("CREATE KEYSPACE one WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};");
    assert_has(&terminal.ok("nodetool status"), "effective ownership information is meaningless");
    assert_eq!(terminal.ok("nodetool status depot").matches("100.0%").count(), 3);
}

#[test]
fn a_user_defined_compaction_keeps_the_tombstone_that_a_major_one_drops() {
    let mut terminal = Terminal::new(&format!("{CRATE} nodetool disableautocompaction\nnodetool flush"));
    terminal.ok("DELETE FROM crate WHERE id = 1; nodetool flush\nskip 11d");
    let file = terminal.ok("nodetool getsstables depot crate 1").lines().next().unwrap().to_string();
    assert!(file.ends_with("nb-2-big-Data.db"));
    assert_has(&terminal.ok(&format!("nodetool compact --user-defined {file}\nsstabledump crate 3")), "marked_deleted");
    assert_has(&terminal.error("nodetool compact --user-defined nb-2-big-Data.db"), "not an active sstable");
    assert_has(&terminal.ok("nodetool compact depot crate\nnodetool tablestats depot.crate"), "SSTable count: 0");
    assert_has(&terminal.ok("nodetool tablestats --amplification"), "Write amplification: 1.");
}

#[test]
fn a_snapshot_comes_back_by_refresh_or_import() {
    let mut terminal = Terminal::new(&format!("{CRATE} nodetool snapshot -t keep depot"));
    assert_has(&terminal.ok("nodetool listsnapshots"), "keep          depot         crate");
    for load in ["refresh depot crate -t keep", "import depot crate data/depot/crate/snapshots/keep/"] {
        assert_eq!(terminal.rows("TRUNCATE crate; nodetool refresh depot crate\nSELECT * FROM crate;"), [""; 0]);
        assert_eq!(terminal.rows(&format!("nodetool {load}\nSELECT * FROM crate;")), ["1|a"]);
    }
    assert_has(
        &terminal.error("nodetool clearsnapshot --all\nnodetool import depot crate keep"),
        "no snapshot named keep",
    );
}

#[test]
fn damage_is_found_by_verify_and_removed_by_scrub() {
    let mut terminal = Terminal::new(&format!("{CRATE} nodetool flush\nnodetool verify -f\ncorrupt n1 crate"));
    assert_has(&terminal.error("nodetool verify -f"), "Invalid SSTable");
    assert_has(&terminal.error("sstabledump depot.crate"), "Corrupted");
    terminal.ok("nodetool scrub\nnodetool verify -f\nnodetool repair -full");
    assert_eq!(terminal.rows("peek n1 SELECT * FROM crate;"), ["1|a"]);
}

#[test]
fn the_files_of_a_drained_and_stopped_node_can_be_dumped() {
    let mut terminal = Terminal::new(CRATE);
    assert_has(&terminal.error("sstabledump -h n2 crate"), "no SSTable yet");
    assert_has(&terminal.ok("nodetool -h n2 drain\nnodetool -h n2 netstats"), "Mode: DRAINED");
    assert_eq!(terminal.ok("nodetool -h n2 stopdaemon"), "Cassandra has shutdown.");
    assert_has(&terminal.error("nodetool -h n2 info"), "Failed to connect to '127.0.0.2:7199'");
    assert_eq!(terminal.ok("sstabledump -h n2 -e data/depot/crate-*/*-Data.db"), "[\n  [ \"1\" ]\n]");
    terminal.ok("CONSISTENCY ONE\nvia n1\nINSERT INTO crate (id) VALUES (2);");
    assert_has(&terminal.ok("nodetool listpendinghints"), "127.0.0.2:7000 rack1 datacenter1 DOWN   1 ");
}

#[test]
fn disabling_gossip_marks_a_node_down_elsewhere() {
    let mut terminal = Terminal::new("nodetool -h n3 disablegossip\nrun 1s");
    assert_eq!(terminal.ok("nodetool -h n2,n3 statusgossip"), "n2:\nrunning\nn3:\nnot running");
    assert_has(&terminal.ok("nodetool gossipinfo"), "shutdown,true");
    assert_eq!(states(&terminal.ok("nodetool -h n3 enablegossip\nsettle\nnodetool status")), ["UN", "UN", "UN"]);
}
