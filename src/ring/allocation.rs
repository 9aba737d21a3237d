//! Chooses the tokens of a new node, as `allocate_tokens_for_local_replication_factor` does.
//!
//! The racks decide which nodes the newcomer is balanced against and by which method; `balance` has the method for
//! replicated ownership. The work is done on a circle of 2^64 positions, whichever the partitioner.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::balance::least_variance;
use super::{Member, Partitioner};
use crate::model::{Error, Location, Random, Result, Token, sort};

/// Cassandra's own limit on `num_tokens`.
const MAX_TOKENS: u32 = 1536;

/// A token among those being balanced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Point {
    pub position: u64,
    /// The owner's place among the nodes being balanced.
    pub node: u16,
    /// No two replicas of a range share a group: the owner's rack, or the owner itself where racks do not matter.
    pub group: u16,
}

/// `count` unused tokens in ascending order: balanced for a replication factor, or random for `None`.
pub fn allocate(
    partitioner: Partitioner,
    members: &[Member],
    location: &Location,
    count: u32,
    replication_factor: Option<u16>,
    random: &mut Random,
) -> Result<Vec<Token>> {
    if !(1..=MAX_TOKENS).contains(&count) {
        return Err(Error::limit(format!("num_tokens must be between 1 and {MAX_TOKENS}, not {count}")));
    }
    let count = count as usize;
    let positions = match replication_factor {
        Some(factor) => balanced(partitioner, members, location, count, factor.max(1).into(), random),
        None => (0..count).map(|_| random.bits()).collect(),
    };

    // Racks and datacenters are balanced apart, so a choice may be taken already.
    let mut tokens: Vec<Token> =
        positions.iter().map(|&high| partitioner.at(u128::from(high) << 64 | u128::from(random.bits()))).collect();
    loop {
        sort(&mut tokens);
        let taken = members.iter().flat_map(|member| member.tokens.iter().copied()).chain([partitioner.minimum()]);
        let repeated = tokens.windows(2).position(|pair| pair[0] == pair[1]);
        match repeated.or_else(|| taken.into_iter().find_map(|token| tokens.binary_search(&token).ok())) {
            Some(clash) => tokens[clash] = partitioner.at(partitioner.position(tokens[clash]).wrapping_add(1 << 64)),
            None => return Ok(tokens),
        }
    }
}

fn balanced(
    partitioner: Partitioner,
    members: &[Member],
    location: &Location,
    count: usize,
    factor: usize,
    random: &mut Random,
) -> Vec<u64> {
    let local = |member: &&Member| member.location.datacenter == location.datacenter && !member.tokens.is_empty();
    let mut peers: Vec<&Member> = members.iter().filter(local).collect();
    let mut racks: Vec<&str> = Vec::new();
    for peer in &peers {
        if !racks.contains(&&*peer.location.rack) {
            racks.push(&peer.location.rack);
        }
    }
    let rack_of = |location: &Location| racks.iter().position(|rack| **rack == *location.rack);

    // The first node of a rack is placed as if there were no racks.
    let rack_count = if rack_of(location).is_some() { racks.len() } else { 1 };
    let alone_in_rack = factor > 1 && rack_count == factor;
    if alone_in_rack {
        peers.retain(|peer| peer.location == *location);
    }
    let group_of = |node: usize, location: &Location| rack_of(location).filter(|_| rack_count > factor).unwrap_or(node);

    let mut points = Vec::new();
    for (node, peer) in peers.iter().enumerate() {
        let (group, node) = (group_of(node, &peer.location) as u16, node as u16);
        let position = |token| (partitioner.position(token) >> 64) as u64;
        points.extend(peer.tokens.iter().map(|&token| Point { position: position(token), node, group }));
    }
    sort(&mut points);
    points.dedup_by_key(|point| point.position);

    let mut chosen = if points.len() < count {
        Vec::new()
    } else if factor == 1 || alone_in_rack {
        take_from_the_fullest(&points, peers.len(), count)
    } else if peers.len() >= factor {
        let newcomer = Point { position: 0, node: peers.len() as u16, group: group_of(peers.len(), location) as u16 };
        least_variance(points.clone(), newcomer, count, factor)
    } else {
        Vec::new()
    };
    split_the_widest(&points, &mut chosen, count, random);
    chosen
}

/// The length of the range that ends at each position, with its start.
fn gaps(positions: &[u64]) -> impl Iterator<Item = (u64, u64)> + '_ {
    let starts = positions.last().into_iter().chain(positions);
    starts.zip(positions).map(|(&start, &end)| (end.wrapping_sub(start).wrapping_sub(1).saturating_add(1), start))
}

/// Tops `chosen` up to `count` by cutting the widest range near its golden section, again and again.
/// The uneven ranges that this leaves give later nodes something to choose from.
fn split_the_widest(points: &[Point], chosen: &mut Vec<u64>, count: usize, random: &mut Random) {
    if chosen.len() == count {
        return;
    }
    if points.is_empty() {
        chosen.push(random.bits());
    }
    let mut positions: Vec<u64> = points.iter().map(|point| point.position).chain(chosen.iter().copied()).collect();
    sort(&mut positions);
    positions.dedup();
    let mut widest: BinaryHeap<(u64, u64)> = gaps(&positions).collect();
    while chosen.len() < count
        && let Some((length, start)) = widest.pop()
    {
        let cut = length / 1_000_000 * u64::from(381_966 + random.below(75_000));
        chosen.push(start.wrapping_add(cut));
        widest.extend([(cut, start), (length - cut, start.wrapping_add(cut))]);
    }
}

/// With one replica: brings the fullest nodes down to a common share by cutting into their widest ranges.
fn take_from_the_fullest(points: &[Point], nodes: usize, count: usize) -> Vec<u64> {
    let positions: Vec<u64> = points.iter().map(|point| point.position).collect();
    let mut ranges = vec![BinaryHeap::new(); nodes];
    let mut shares = vec![0_u64; nodes];
    for (point, gap) in points.iter().zip(gaps(&positions)) {
        ranges[usize::from(point.node)].push(gap);
        shares[usize::from(point.node)] = shares[usize::from(point.node)].saturating_add(gap.0);
    }

    let mut fullest: BinaryHeap<_> = shares.iter().zip(0..).map(|(&share, node)| (share, Reverse(node))).collect();
    let (mut donors, mut total, mut target) = (Vec::<usize>::new(), 0.0, 0.0);
    while donors.len() < count
        && let Some((share, Reverse(node))) = fullest.pop()
    {
        total += share as f64;
        let average = total / (donors.len() + 2) as f64;
        if share as f64 <= average {
            break;
        }
        donors.push(node);
        target = average;
    }

    let mut chosen = Vec::new();
    for (rank, &donor) in donors.iter().enumerate() {
        let cuts = count / donors.len() + usize::from(rank < count % donors.len());
        let widest: Vec<(u64, u64)> = std::iter::from_fn(|| ranges[donor].pop()).take(cuts).collect();
        let available: f64 = widest.iter().map(|&(length, _)| length as f64).sum();
        let slice = ((shares[donor] as f64 - target) / available).clamp(0.1, 0.9);
        chosen.extend(widest.iter().map(|&(length, start)| start.wrapping_add((length as f64 * slice) as u64)));
    }
    chosen
}
