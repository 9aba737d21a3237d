//! Placement against vectors computed by the Apache Cassandra Python driver, and the ring's own promises.
#![allow(clippy::unwrap_used)]

use ringside::model::{Location, NodeId, Random, Replication, Token};
use ringside::ring::{Member, MemberState, Partitioner, Ring, Verdict, allocate};
use serde_json::Value;

fn vectors(section: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(include_str!("placement.json")).unwrap()[section].as_array().unwrap().clone()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn member(id: u16, rack: &str, tokens: &[i128], state: MemberState) -> Member {
    let location = Location { datacenter: "dc".into(), rack: rack.into() };
    Member { id: NodeId(id), location, tokens: tokens.iter().map(|&token| Token(token)).collect(), state }
}

fn three_copies() -> Replication {
    Replication::NetworkTopology(vec![("dc".into(), 3)])
}

fn grow(partitioner: Partitioner, nodes: u16, racks: u16, tokens: u32, factor: Option<u16>, seed: u64) -> Vec<Member> {
    let mut random = Random::new(seed, "tokens", 0);
    let mut members = Vec::new();
    for id in 1..=nodes {
        let mut new = member(id, &format!("rack{}", (id - 1) % racks), &[], MemberState::Normal);
        new.tokens = allocate(partitioner, &members, &new.location, tokens, factor, &mut random).unwrap().into();
        members.push(new);
    }
    members
}

#[test]
fn tokens_match_the_driver() {
    let keys = vectors("keys");
    assert_eq!(keys.len(), 120);
    for key in keys {
        let hex = text(&key["bytes"]);
        let bytes: Vec<u8> = (0..hex.len() / 2).map(|i| u8::from_str_radix(&hex[2 * i..][..2], 16).unwrap()).collect();
        assert_eq!(Partitioner::Murmur3.token(&bytes).to_string(), text(&key["murmur3"]), "{hex}");
        assert_eq!(Partitioner::Random.token(&bytes).to_string(), text(&key["random"]), "{hex}");
    }
}

#[test]
fn replicas_match_the_driver() {
    let cases = vectors("rings");
    assert_eq!(cases.len(), 24);
    for case in cases {
        let members = case["nodes"].as_array().unwrap().iter().map(|node| Member {
            id: NodeId::parse(text(&node["name"])).unwrap(),
            location: Location { datacenter: text(&node["dc"]).into(), rack: text(&node["rack"]).into() },
            tokens: node["tokens"].as_array().unwrap().iter().map(|t| Token(text(t).parse().unwrap())).collect(),
            state: MemberState::Normal,
        });
        let ring = Ring::new(Partitioner::Murmur3, members.collect());
        let options = case["replication"].as_object().unwrap();
        let factors = options.iter().filter_map(|(name, factor)| Some((name.as_str().into(), factor.as_u64()? as u16)));
        let replication = match options.get("replication_factor") {
            Some(factor) => Replication::Simple(factor.as_u64().unwrap() as u16),
            None => Replication::NetworkTopology(factors.collect()),
        };
        for (key, expected) in case["replicas_of_int_key"].as_object().unwrap() {
            let token = Partitioner::Murmur3.token(&key.parse::<i32>().unwrap().to_be_bytes());
            let mut found: Vec<String> = ring.replicas(&replication, token).iter().map(NodeId::to_string).collect();
            let mut expected: Vec<&str> = expected.as_array().unwrap().iter().map(text).collect();
            found.sort();
            expected.sort();
            assert_eq!(found, expected, "key {key} under {replication:?}");
        }
    }
}

#[test]
fn the_walk_names_the_node_skipped_for_its_rack() {
    let racks = ["a", "a", "b", "c"].into_iter().zip(1..);
    let members = racks.map(|(rack, id)| member(id, rack, &[i128::from(id) * 10], MemberState::Normal));
    let ring = Ring::new(Partitioner::Murmur3, members.collect());
    let verdicts: Vec<_> = ring.walk(&three_copies(), Token(10)).iter().map(|step| step.verdict).collect();
    assert_eq!(verdicts, [Verdict::Replica, Verdict::SameRack, Verdict::Replica, Verdict::Replica]);
    assert_eq!(ring.replicas(&Replication::Simple(3), Token(31))[..], [NodeId(4), NodeId(1), NodeId(2)]);
    assert_eq!((ring.range_end(Token(11)), ring.range_end(Token(41))), (Some(Token(20)), None));
}

#[test]
fn empty_rings_and_contested_tokens_have_an_answer() {
    let empty = Ring::new(Partitioner::Murmur3, Vec::new());
    assert!(empty.replicas(&three_copies(), Token(0)).is_empty() && empty.ranges().next().is_none());
    let rivals = [1, 2].map(|id| member(id, "a", &[7], MemberState::Normal));
    let ring = Ring::new(Partitioner::Murmur3, rivals.into());
    assert_eq!(ring.ownership(Some(&three_copies())), [(NodeId(1), 1.0), (NodeId(2), 0.0)]);
}

#[test]
fn movements_and_pending_replicas_are_the_difference_between_two_rings() {
    let partitioner = Partitioner::Murmur3;
    for seed in 0..40 {
        let mut random = Random::new(seed, "test", 0);
        let mut members = grow(partitioner, 7, 1 + seed as u16 % 4, 3, None, seed);
        let (mut before, mut after) = (members.clone(), members.clone());
        let target = partitioner.random_token(&mut random);
        members[6].state = match seed % 5 {
            0 | 1 => before.pop().map(|_| MemberState::Joining).unwrap(),
            2 => after.pop().map(|_| MemberState::Leaving).unwrap(),
            3 => {
                after[6].tokens = [target].into();
                MemberState::Moving(target)
            }
            _ => {
                before.pop();
                members[6].tokens = after.remove(0).tokens;
                after[5].tokens = members[6].tokens.clone();
                MemberState::Replacing(NodeId(1))
            }
        };
        let [ring, before, after] = [members, before, after].map(|members| Ring::new(partitioner, members));
        let movements = ring.movements(&three_copies());
        for token in (0..200).map(|_| partitioner.random_token(&mut random)) {
            let (old, new) = (before.replicas(&three_copies(), token), after.replicas(&three_copies(), token));
            let gained: Vec<NodeId> = new.iter().copied().filter(|node| !old.contains(node)).collect();
            assert_eq!(ring.replicas(&three_copies(), token), old);
            assert_eq!(ring.pending(&three_copies(), token)[..], gained);
            assert_eq!(movements.iter().any(|movement| movement.range.contains(token)), !gained.is_empty());
        }
    }
}

#[test]
fn allocation_keeps_the_fullest_node_near_the_mean() {
    // Nodes, racks, tokens, and the most that any node may own as a multiple of the mean.
    let cases = [
        (6, 3, 4, 1.001),
        (12, 1, 16, 1.1),
        (12, 2, 16, 1.25),
        (20, 5, 16, 1.1),
        (200, 1, 16, 1.1),
        (30, 1, 256, 1.02),
        (198, 3, 16, 1.1),
    ];
    for (index, (nodes, racks, tokens, bound)) in cases.into_iter().enumerate() {
        let partitioner = [Partitioner::Murmur3, Partitioner::Random][index % 2];
        let ring = Ring::new(partitioner, grow(partitioner, nodes, racks, tokens, Some(3), 1));
        assert_eq!(ring.tokens().len(), usize::from(nodes) * tokens as usize);
        let shares = ring.ownership(Some(&three_copies()));
        assert!((shares.iter().map(|(_, share)| share).sum::<f64>() - 3.0).abs() < 1e-9);
        let fullest = shares.iter().map(|(_, share)| share * f64::from(nodes) / 3.0).fold(0.0, f64::max);
        assert!(fullest < bound, "{nodes} nodes in {racks} racks with {tokens} tokens: {fullest}");
    }
}

#[test]
fn allocation_gives_distinct_tokens_among_nodes_of_any_size() {
    for seed in 0..60 {
        let mut random = Random::new(seed, "test", 0);
        let mut members = vec![member(1, "0", &[0, 1, 2], MemberState::Normal)];
        for id in 2..10 {
            let mut new = member(id, &random.below(1 + seed as u32 % 5).to_string(), &[], MemberState::Normal);
            let (count, factor) = (1 + random.below(9), Some(random.below(5) as u16));
            let tokens = allocate(Partitioner::Murmur3, &members, &new.location, count, factor, &mut random).unwrap();
            assert_eq!(tokens.len(), count as usize);
            new.tokens = tokens.into();
            members.push(new);
        }
        let total: usize = members.iter().map(|member| member.tokens.len()).sum();
        assert_eq!(Ring::new(Partitioner::Murmur3, members).tokens().len(), total);
    }
}
