use std::collections::BTreeSet;

use ringside::model::NodeId;
use ringside::node::NodeEvent;
use ringside::sim::Event;

use super::{play, started};

/// For each observer, the seconds from a crash to its conviction and the phi that convicted.
fn convictions(seed: u64, setup: &str) -> Vec<(f64, f64)> {
    let mut session = started(seed, &format!("{setup}\nrun 2m"));
    let crashed = session.world().time();
    let (_, facts) = play(&mut session, "crash n2\nuntil n2 down");
    let convicted = facts.iter().filter_map(|fact| match fact.event {
        Event::Node(_, NodeEvent::MarkedDown { peer: NodeId(2), phi }) => {
            Some(((fact.time - crashed).as_seconds(), phi?))
        }
        _ => None,
    });
    convicted.collect()
}

fn median(setup: &str) -> f64 {
    let mut seconds: Vec<f64> =
        (1..=30).flat_map(|seed| convictions(seed, setup)).map(|(seconds, _)| seconds).collect();
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}

#[test]
fn each_observer_convicts_at_its_own_moment_just_past_the_threshold() {
    let convictions = convictions(1, "cluster nodes=6");
    assert_eq!(convictions.iter().map(|(seconds, _)| seconds.to_bits()).collect::<BTreeSet<_>>().len(), 5);
    assert!(convictions.iter().all(|(_, phi)| (8.0..8.5).contains(phi)), "{convictions:?}");
}

#[test]
fn conviction_takes_what_the_formula_says() {
    let [three, twelve, cautious] =
        ["cluster nodes=3", "cluster nodes=12", "config phi_convict_threshold 12"].map(median);
    assert!((18.0..20.0).contains(&three), "{three}");
    assert!((20.5..23.5).contains(&twelve), "{twelve}");
    assert!((cautious / three - 1.5).abs() < 0.05, "{cautious}");
}

#[test]
fn a_healthy_cluster_convicts_nobody() {
    let mut session = started(1, "cluster nodes=30 num_tokens=1");
    let (_, facts) = play(&mut session, "run 5m");
    assert!(facts.len() > 30 * 300 * 3);
    assert!(!facts.iter().any(|fact| matches!(fact.event, Event::Node(_, NodeEvent::MarkedDown { .. }))));
}

#[test]
fn a_restart_brings_a_higher_generation_and_keeps_the_identity() {
    let mut session = started(1, "run 5s");
    let known = |session: &ringside::session::Session| {
        let gossiper = session.world().node(NodeId(1)).unwrap().gossiper();
        (gossiper.digest(NodeId(2)).generation, gossiper.states(NodeId(2)).unwrap().host_id())
    };
    let before = known(&session);
    play(&mut session, "stop n2\nstart n2");
    assert!(known(&session).0 > before.0);
    assert_eq!(known(&session).1, before.1);
}
