//! Pasted `nodetool status` and `nodetool ring` output builds the cluster that it describes.

use ringside::model::Random;
use ringside::session::Session;
use ringside::shell::{Script, Topology};

const RECORDED: &str = include_str!("recordings/nodetool.txt");
const ID: &str = "f2eb2550-7c9a-43c7-85f5-e9be5c0a0efd";

/// What the real cluster printed for a command.
fn recorded(command: &str) -> &'static str {
    RECORDED.split_once(&format!(">>> {command}\n")).unwrap().1.split_once(">>>").unwrap().0
}

fn build(pasted: &str) -> Session {
    assert!(Topology::recognises(pasted), "{pasted}");
    let mut session = Session::new(1);
    let records = session.exec(&Topology::parse(pasted).unwrap().declarations());
    assert!(records.iter().all(|record| record.ok), "{records:?}");
    session
}

/// Each node's datacenter, rack and number of tokens.
fn shape(session: &Session) -> Vec<String> {
    let members = session.world().ring().members().iter();
    members.map(|node| format!("{}|{}|{}", node.location.datacenter, node.location.rack, node.tokens.len())).collect()
}

fn two_datacenters() -> String {
    format!(
        "\u{feff}[ops@db-1 ~]$ nodetool -pp status\r
Datacenter: eu west\r
===================\r
Status=Up/Down\r
|/ State=Normal/Leaving/Joining/Moving\r
--  Address  Load  Tokens  Owns  Host ID  Rack\r
UN\t10.0.0.1:7000\t1.21 TB\t256\t?\t{ID}\t1a\r
DN\u{a0}\u{a0}[2001:db8:0:0:0:0:0:1]:7000\u{a0}?\u{a0}4\u{a0}?\u{a0}null\u{a0}1b\r
Datacenter: 北京\r
UJ  db-3.example.org/10.0.0.3  0 bytes  8  33,3%  {ID}  rack one\r
\r
Note: Non-system keyspaces don't have the same replication settings, effective ownership information is meaningless\r
[ops@db-1 ~]$ "
    )
}

#[test]
fn a_real_clusters_status_and_ring_build_it() {
    assert_eq!(shape(&build(recorded("nodetool status"))), ["datacenter1|rack1|16"; 3]);
    let ring = recorded("nodetool ring depot");
    let listed: Vec<&str> = ring.lines().filter(|line| line.contains(" Up ")).collect();
    for pasted in [ring.into(), format!("{}{ring}", recorded("nodetool status"))] {
        let (session, hosts) = (build(&pasted), Topology::parse(&pasted).unwrap().hosts);
        assert_eq!((session.world().ring().tokens().len(), listed.len()), (48, 48));
        for ((token, node), line) in session.world().ring().tokens().zip(&listed) {
            assert!(
                line.starts_with(&hosts[node.index() - 1].address) && line.contains(&format!(" {token} ")),
                "{line}"
            );
        }
    }
}

#[test]
fn output_as_people_paste_it_gives_the_same_cluster() {
    let pasted = two_datacenters();
    assert_eq!(shape(&build(&pasted)), ["eu west|1a|256", "eu west|1b|4", "北京|rack one|8"]);
    let hosts = Topology::parse(&pasted).unwrap().hosts;
    let states: Vec<_> = hosts.iter().map(|host| (host.down, host.changing)).collect();
    assert_eq!(states, [(false, false), (true, false), (false, true)]);

    let single = build(&format!("UN  localhost  45.71 KiB  100.0%  {ID}  -1849950853373272258  rack1"));
    assert_eq!(single.world().ring().tokens().next().unwrap().0.to_string(), "-1849950853373272258");
    let random = build(
        "10.0.0.1  us-east-1a-blueUp     Normal  1 GB   50.00%  0
         fe80:0:0:0:0:0:0:1%2  r2     Down   Leaving ?      ?       85070591730234615865843651857942052864",
    );
    assert_eq!(shape(&random), ["datacenter1|us-east-1a-blue|1", "datacenter1|r2|1"]);
    assert_eq!(random.world().ring().partitioner().class_name(), "org.apache.cassandra.dht.RandomPartitioner");
}

#[test]
fn what_cannot_be_used_is_named_by_its_line() {
    let row = |tokens: &str, rack: &str| format!("Datacenter: a\n\nUN 10.0.0.1 1 KiB {tokens} ? {ID} {rack}");
    let ring = |first: &str, second: &str| format!("a r Up Normal ? ? {first}\n\nb r Up Normal ? ? {second}");
    let crowd: String = (0..300).map(|host| format!("UN h{host} ? 1 ? {ID} r\n")).collect();
    for (pasted, expected) in [
        (row("16", ""), "Line 3: A node's row needs"),
        (row("0", "r"), "Line 3: The number of tokens"),
        (row("512", "r"), "Line 3: A node has at most 256 tokens"),
        (row("16", "r;crash all"), "Line 3: The rack holds ';'"),
        (row("16", "r' tokens='1"), "Line 3: The rack holds '\\''"),
        (ring("5", "5"), "Line 3: Another node has the same token"),
        (ring("5", "bf5f65ab"), "Line 3: The token is neither"),
        (ring("-5", "85070591730234615865843651857942052864"), "Line 3: The tokens so far"),
        (ring("5", ""), "Line 3: A node's row needs"),
        (crowd, "Line 257: A cluster has at most 256 nodes"),
        ("Datacenter: a".into(), "No line is"),
        (" ".repeat(17 << 20), "Pasted output is at most"),
    ] {
        let message = Topology::parse(&pasted).unwrap_err().message.clone();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_script_is_not_taken_for_output() {
    for script in ["nodetool status", "INSERT INTO t (v) VALUES ('\nDatacenter: a\n');", "-- Datacenter: a\nheal", "UN"]
    {
        assert!(!Topology::recognises(script), "{script}");
    }
    for prompt in ["$", "node-1 #", "[root@db ~]#", "PS C:\\cassandra>"] {
        assert!(
            Topology::recognises(&format!("{prompt} nodetool status\n{}", recorded("nodetool status"))),
            "{prompt}"
        );
    }
}

#[test]
fn damaged_output_never_panics_and_declares_only_nodes() {
    let samples = [two_datacenters(), recorded("nodetool ring depot")[..900].into()];
    let signs: Vec<char> = " \n\r\t?%'\"`;&#-/*$=“\u{2028}\u{0}0U环".chars().collect();
    let (mut random, mut read) = (Random::new(1, "pasted", 0), 0);
    for round in 0..3000 {
        let mut text: Vec<char> = samples[round % 2].chars().collect();
        for _ in 0..=random.below(5) {
            let place = random.below(text.len() as u32) as usize;
            let end = text.len().min(place + random.below(4) as usize);
            text.splice(place..end, [*random.pick(&signs).unwrap()]);
        }
        let text = String::from_iter(text);
        Topology::recognises(&text);
        let Ok(topology) = Topology::parse(&text) else { continue };
        let (statements, mut blueprint) = (Vec::from_iter(Script::new(&topology.declarations())), Default::default());
        assert_eq!(statements.iter().filter(|line| line.command == Some("node")).count(), topology.hosts.len());
        for statement in &statements {
            assert!(ringside::shell::is_declaration(statement), "{text}");
            assert_eq!(ringside::shell::declare(statement, &mut blueprint), Ok(()), "{text}");
        }
        read += 1;
    }
    assert!(read > 500, "{read}");
}
