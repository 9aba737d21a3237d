//! Who holds which keys: partitioners, the token map, replication strategies and token allocation.
//!
//! A [`Ring`] is an immutable picture of the members. Every node builds its own from gossip, so two nodes may
//! disagree. Placement ignores liveness: a dead node keeps its ranges until it is removed.

mod allocation;
mod balance;
pub mod lab;
mod map;
mod partitioner;

use std::rc::Rc;

use smallvec::SmallVec;

use crate::model::{Location, NodeId, Replication, Token, TokenRange, sorted_set};
pub use allocation::allocate;
use map::TokenMap;
pub use map::{Step, Verdict};
pub use partitioner::Partitioner;

#[derive(Clone, Debug)]
pub struct Member {
    pub id: NodeId,
    pub location: Location,
    pub tokens: Rc<[Token]>,
    pub state: MemberState,
}

/// Every node compares all members at each change to the ring, and their tokens are nearly always one shared list.
impl PartialEq for Member {
    fn eq(&self, other: &Member) -> bool {
        (self.id, self.state, &self.location) == (other.id, other.state, &other.location)
            && (Rc::ptr_eq(&self.tokens, &other.tokens) || self.tokens == other.tokens)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberState {
    Normal,
    Joining,
    Leaving,
    /// On its way to this token.
    Moving(Token),
    /// Taking the place of this node, whose tokens it carries.
    Replacing(NodeId),
}

impl MemberState {
    /// Whether the member holds its tokens already.
    pub fn is_owner(self) -> bool {
        !matches!(self, MemberState::Joining | MemberState::Replacing(_))
    }
}

pub type Replicas = SmallVec<[NodeId; 8]>;

/// A range whose replicas change when the changes under way finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Movement {
    pub range: TokenRange,
    pub before: Replicas,
    pub after: Replicas,
}

#[derive(Clone, Debug)]
pub struct Ring {
    partitioner: Partitioner,
    members: Vec<Member>,
    now: TokenMap,
    /// The map once every change has finished, if any is under way.
    after: Option<TokenMap>,
}

impl Ring {
    /// `members` are sorted by id. Of two that claim one token the lower id has it, until [`Ring::arbitrate`].
    pub fn new(partitioner: Partitioner, members: Vec<Member>) -> Ring {
        let now = TokenMap::new(&members, &|member| if member.state.is_owner() { &member.tokens } else { &[] });
        let replaced = |id| members.iter().any(|member| member.state == MemberState::Replacing(id));
        let after = members.iter().any(|member| member.state != MemberState::Normal).then(|| {
            TokenMap::new(&members, &|member| match &member.state {
                MemberState::Leaving => &[],
                MemberState::Moving(token) => std::slice::from_ref(token),
                MemberState::Normal if replaced(member.id) => &[],
                _ => &member.tokens,
            })
        });
        Ring { partitioner, members, now, after }
    }

    /// If some token has two owners, the members once each such token has gone to the one that ranks highest. A member
    /// that loses all its tokens is left out.
    pub fn arbitrate(&self, rank: &dyn Fn(NodeId) -> u32) -> Option<Vec<Member>> {
        let mut members = (!self.now.contested.is_empty()).then(|| self.members.clone())?;
        for rivals in self.now.contested.chunk_by(|a, b| a.0 == b.0) {
            let (_, winner) = rivals.iter().map(|&(_, id)| (rank(id), id)).max()?;
            for &(lost, loser) in rivals.iter().filter(|(_, id)| *id != winner) {
                let tokens = &mut members[self.place(loser)?].tokens;
                *tokens = tokens.iter().copied().filter(|&token| token != lost).collect();
            }
        }
        members.retain(|member| !member.tokens.is_empty());
        Some(members)
    }

    pub fn partitioner(&self) -> Partitioner {
        self.partitioner
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub fn member(&self, id: NodeId) -> Option<&Member> {
        self.place(id).map(|place| &self.members[place])
    }

    fn place(&self, id: NodeId) -> Option<usize> {
        self.members.binary_search_by_key(&id, |member| member.id).ok()
    }

    pub fn is_changing(&self) -> bool {
        self.after.is_some()
    }

    /// Every token in ascending order, with its owner.
    pub fn tokens(&self) -> impl ExactSizeIterator<Item = (Token, NodeId)> + Clone + '_ {
        self.now.entries()
    }

    /// The natural replicas of a token, in the order that the walk finds them. A local keyspace has none.
    pub fn replicas(&self, replication: &Replication, token: Token) -> Replicas {
        self.now.replicas(replication, token)
    }

    /// The nodes that will gain a token and do not hold it now. They get writes, but not reads.
    pub fn pending(&self, replication: &Replication, token: Token) -> Replicas {
        let Some(after) = &self.after else { return Replicas::new() };
        let natural = self.replicas(replication, token);
        let mut pending = after.replicas(replication, token);
        pending.retain(|node| !natural.contains(node));
        pending
    }

    /// Every token that the search for replicas passes, and what it makes of each.
    pub fn walk(&self, replication: &Replication, token: Token) -> Vec<Step> {
        let mut steps = Vec::new();
        self.now.walk(replication, token, |step| steps.push(step));
        steps
    }

    /// The first ring token at or after this one, without wrapping.
    pub fn range_end(&self, token: Token) -> Option<Token> {
        self.now.tokens.get(self.now.tokens.partition_point(|&other| other < token)).copied()
    }

    /// The range that ends at each token, in token order. The first wraps.
    pub fn ranges(&self) -> impl Iterator<Item = TokenRange> + '_ {
        ranges_between(&self.now.tokens)
    }

    pub fn ranges_of(&self, replication: &Replication, node: NodeId) -> Vec<TokenRange> {
        self.ranges().filter(|range| self.replicas(replication, range.end).contains(&node)).collect()
    }

    /// Exactly the ranges whose set of replicas changes, cut at the tokens of both the present and the future ring.
    pub fn movements(&self, replication: &Replication) -> Vec<Movement> {
        let Some(future) = &self.after else { return Vec::new() };
        let bounds = sorted_set([&self.now.tokens[..], &future.tokens[..]].concat());
        let movement = |range: TokenRange| {
            let (before, after) = (self.replicas(replication, range.end), future.replicas(replication, range.end));
            let same = before.len() == after.len() && before.iter().all(|node| after.contains(node));
            (!same).then_some(Movement { range, before, after })
        };
        ranges_between(&bounds).filter_map(movement).collect()
    }

    /// Each member's share of the ring: of every range it replicates, or by its tokens alone for `None`.
    pub fn ownership(&self, replication: Option<&Replication>) -> Vec<(NodeId, f64)> {
        let mut shares: Vec<_> = self.members.iter().map(|member| (member.id, 0.0)).collect();
        for range in self.ranges() {
            let replicas = self.replicas(replication.unwrap_or(&Replication::Simple(1)), range.end);
            for place in replicas.into_iter().filter_map(|node| self.place(node)) {
                shares[place].1 += self.partitioner.size(range);
            }
        }
        shares
    }
}

fn ranges_between(tokens: &[Token]) -> impl Iterator<Item = TokenRange> + '_ {
    let starts = tokens.last().into_iter().chain(tokens);
    starts.zip(tokens).map(|(&start, &end)| TokenRange { start, end })
}
