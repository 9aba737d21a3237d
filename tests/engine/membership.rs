use std::collections::{BTreeMap, BTreeSet};

use ringside::model::{NodeId, Token};
use ringside::node::NodeEvent;
use ringside::session::{Lane, Session};
use ringside::sim::Event;

use super::{SCHEMA, play, records, started};

/// Each key's last value, by what the workload's client was told.
#[derive(Default)]
struct Acknowledged {
    sent: BTreeMap<u32, (String, String)>,
    values: BTreeMap<String, i64>,
}

impl Acknowledged {
    fn note(&mut self, facts: &[ringside::sim::Fact]) {
        for fact in facts {
            match &fact.event {
                Event::Invoked { text, .. } => {
                    let values = text
                        .split_once("VALUES (")
                        .and_then(|(_, values)| values.trim_end_matches(");").split_once(", "));
                    self.sent.extend(values.map(|(key, value)| (fact.cause.0, (key.into(), value.into()))));
                }
                Event::Finished(outcome) => {
                    assert!(outcome.result.is_ok(), "{outcome:?}");
                    if let Some((key, value)) = self.sent.remove(&fact.cause.0) {
                        let latest = self.values.entry(key).or_default();
                        *latest = value.parse::<i64>().unwrap().max(*latest);
                    }
                }
                _ => {}
            }
        }
    }
}

/// Makes one change to the ring, and demands that exactly the ranges that changed hands were streamed.
fn change(session: &mut Session, command: &str, acknowledged: &mut Acknowledged) {
    let before = session.world().ring().clone();
    let (_, facts) = play(session, command);
    acknowledged.note(&facts);
    let (after, replication) =
        (session.world().ring(), &session.world().schema().keyspace("demo").unwrap().replication);
    let sessions: Vec<_> = facts
        .iter()
        .filter_map(|fact| match &fact.event {
            Event::Node(_, NodeEvent::Streamed { session, partitions, .. }) => Some((session, *partitions)),
            _ => None,
        })
        .collect();
    assert!(sessions.iter().map(|(_, partitions)| partitions).sum::<u32>() > 0);
    let edges: BTreeSet<Token> =
        before.tokens().chain(after.tokens()).flat_map(|(token, _)| [token, Token(token.0 + 1)]).collect();
    for token in edges {
        let (held, holds) = (before.replicas(replication, token), after.replicas(replication, token));
        let gained: Vec<NodeId> = holds.iter().copied().filter(|node| !held.contains(node)).collect();
        let streams =
            sessions.iter().filter(|(session, _)| session.tables[0].1.iter().any(|range| range.contains(token)));
        assert_eq!(
            streams.clone().map(|(session, _)| session.target).collect::<Vec<_>>(),
            gained,
            "{command} at {token}"
        );
        assert!(streams.clone().all(|(session, _)| held.contains(&session.source) && !holds.contains(&session.source)));
    }
}

#[test]
fn growing_to_eight_and_shrinking_to_three_loses_nothing() {
    for seed in 1..=3 {
        let setup = format!(
            "cluster nodes=3 num_tokens=8\nconfig memtable_heap_space 32KiB\n{SCHEMA}\ntraffic rate=8 keys=2000 reads=30"
        );
        let (mut session, mut acknowledged) = (started(seed, &setup), Acknowledged::default());
        (0..5).for_each(|_| change(&mut session, "add", &mut acknowledged));
        play(&mut session, "expect nodes = 8");
        // The first three leave too, so that nothing is read from where it began.
        for node in [1, 7, 2, 5, 3] {
            change(&mut session, &format!("nodetool -h n{node} decommission"), &mut acknowledged);
        }
        acknowledged.note(
            &play(
                &mut session,
                "traffic off\nsettle\nexpect nodes = 3\nexpect failed = 0\ncheck\nexpect text no anomalies",
            )
            .1,
        );

        let rows = session.exec("SELECT k, v FROM t;")[0].rows.clone().unwrap();
        let read: BTreeMap<String, i64> =
            rows.into_iter().map(|row| (row[0].clone().unwrap(), row[1].as_ref().unwrap().parse().unwrap())).collect();
        assert!(read.len() > 1000);
        assert_eq!(read, acknowledged.values);
    }
}

#[test]
fn five_quick_requests_join_five_nodes_in_turn() {
    let mut session = started(1, &format!("cluster nodes=6 racks=3 num_tokens=4\n{SCHEMA}"));
    let jobs: Vec<_> = (0..5).map(|_| session.submit("add", Lane::Now)).collect();
    while !session.hurry(jobs[4], &mut 200) {
        assert!(session.world().machines().filter(|machine| !machine.has_joined()).count() <= 1);
    }
    let joined: Vec<_> = records(&mut session).iter().map(|record| record.text.clone()).collect();
    assert_eq!(joined, (7..=11).map(|number| format!("n{number} has joined the ring.")).collect::<Vec<_>>());
    let racks: Vec<_> = session.world().machines().skip(6).map(|machine| &*machine.location.rack).collect();
    assert_eq!(racks, ["rack1", "rack2", "rack3", "rack1", "rack2"]);
}

#[test]
fn a_write_crosses_to_another_datacenter_once() {
    let setup = "cluster nodes=3 dc=east\ncluster nodes=3 dc=west
        CREATE KEYSPACE k WITH replication = {'class': 'NetworkTopologyStrategy', 'east': 3, 'west': 3};
        CREATE TABLE k.t (k int PRIMARY KEY);\nvia n1\nCONSISTENCY ALL";
    let (_, facts) = play(&mut started(1, setup), "INSERT INTO k.t (k) VALUES (1);");
    let is_west = |party| matches!(party, ringside::sim::Party::Node(NodeId(4..)));
    let writes = facts.iter().filter_map(|fact| if let Event::Sent(hop) = &fact.event { Some(hop) } else { None });
    let writes = writes.filter(|hop| hop.verb == Some(ringside::node::Verb::MutationReq));
    let count = |from, to| writes.clone().filter(|hop| (is_west(hop.from), is_west(hop.to)) == (from, to)).count();
    assert_eq!([count(false, false), count(false, true), count(true, true)], [3, 1, 2]);
}
