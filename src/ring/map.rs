//! The sorted tokens of one ring, and the clockwise walk that finds a token's replicas.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Member, Replicas};
use crate::model::{NodeId, Replication, Token, sort};

/// One token passed on the way to the replicas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub token: Token,
    pub node: NodeId,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Replica,
    /// An earlier token already made this node a replica.
    AlreadyReplica,
    /// The node's rack has a replica, and another rack still needs one.
    SameRack,
    /// The node's datacenter has all its replicas, or wants none.
    DatacenterFull,
}

/// A token's owner, with its location as small numbers.
#[derive(Clone, Copy, Debug)]
struct Owner {
    node: NodeId,
    datacenter: u16,
    /// Unique across datacenters.
    rack: u16,
}

#[derive(Clone, Debug)]
struct Datacenter {
    name: Rc<str>,
    nodes: u16,
    racks: u16,
}

/// What a walk still wants from one datacenter.
#[derive(Clone, Copy)]
struct Need {
    replicas: u16,
    /// How many more replicas may share a rack with an earlier one.
    repeats: u16,
}

#[derive(Clone, Debug)]
pub(super) struct TokenMap {
    pub tokens: Vec<Token>,
    /// Every claim to a token that has more than one, by token.
    pub contested: Vec<(Token, NodeId)>,
    owners: Vec<Owner>,
    datacenters: Vec<Datacenter>,
}

impl TokenMap {
    pub fn new(members: &[Member], tokens_of: &dyn Fn(&Member) -> &[Token]) -> TokenMap {
        let mut claims = Vec::new();
        for (place, member) in members.iter().enumerate() {
            claims.extend(tokens_of(member).iter().map(|&token| (token, place)));
        }
        sort(&mut claims);
        let rivals = claims.chunk_by(|a, b| a.0 == b.0).filter(|rivals| rivals.len() > 1).flatten();
        let contested = rivals.map(|&(token, place)| (token, members[place].id)).collect();
        claims.dedup_by_key(|(token, _)| *token);

        let mut datacenters: Vec<Datacenter> = Vec::new();
        let mut racks = Vec::new();
        let mut describe = |member: &Member| {
            let name = &member.location.datacenter;
            let datacenter = datacenters.iter().position(|known| known.name == *name).unwrap_or_else(|| {
                datacenters.push(Datacenter { name: name.clone(), nodes: 0, racks: 0 });
                datacenters.len() - 1
            });
            let rack = racks.iter().position(|known| *known == member.location).unwrap_or_else(|| {
                racks.push(member.location.clone());
                datacenters[datacenter].racks += 1;
                racks.len() - 1
            });
            datacenters[datacenter].nodes += 1;
            Owner { node: member.id, datacenter: datacenter as u16, rack: rack as u16 }
        };
        // Only members that hold a token count towards their datacenter's nodes and racks.
        let mut described = vec![None; members.len()];
        let owners =
            claims.iter().map(|&(_, place)| *described[place].get_or_insert_with(|| describe(&members[place])));
        let tokens = claims.iter().map(|(token, _)| *token).collect();
        TokenMap { owners: owners.collect(), tokens, contested, datacenters }
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = (Token, NodeId)> + Clone + '_ {
        self.tokens.iter().zip(&self.owners).map(|(&token, owner)| (token, owner.node))
    }

    pub fn replicas(&self, replication: &Replication, token: Token) -> Replicas {
        self.walk(replication, token, |_| {})
    }

    /// SimpleStrategy is the same walk over one datacenter that holds every node and lets racks repeat freely.
    pub fn walk(&self, replication: &Replication, token: Token, mut observe: impl FnMut(Step)) -> Replicas {
        let mut needs = SmallVec::<[Need; 8]>::new();
        match replication {
            Replication::Local => {}
            Replication::Simple(factor) => {
                let nodes = self.datacenters.iter().map(|datacenter| datacenter.nodes).sum();
                needs.push(Need { replicas: u16::min(*factor, nodes), repeats: *factor });
            }
            Replication::NetworkTopology(_) => needs.extend(self.datacenters.iter().map(|datacenter| {
                let factor = replication.factor_in(&datacenter.name);
                Need { replicas: factor.min(datacenter.nodes), repeats: factor.saturating_sub(datacenter.racks) }
            })),
        }
        let wanted: usize = needs.iter().map(|need| usize::from(need.replicas)).sum();
        let last_need = needs.len().saturating_sub(1);

        let mut replicas = Replicas::new();
        let mut racks = SmallVec::<[u16; 8]>::new();
        let first = self.tokens.partition_point(|&other| other < token);
        for index in (first..self.tokens.len()).chain(0..first) {
            if replicas.len() == wanted {
                break;
            }
            let owner = self.owners[index];
            let need = &mut needs[usize::from(owner.datacenter).min(last_need)];
            let repeated = racks.contains(&owner.rack);
            let verdict = if replicas.contains(&owner.node) {
                Verdict::AlreadyReplica
            } else if need.replicas == 0 {
                Verdict::DatacenterFull
            } else if repeated && need.repeats == 0 {
                Verdict::SameRack
            } else {
                need.replicas -= 1;
                need.repeats -= u16::from(repeated);
                racks.push(owner.rack);
                replicas.push(owner.node);
                Verdict::Replica
            };
            observe(Step { token: self.tokens[index], node: owner.node, verdict });
        }
        replicas
    }
}
