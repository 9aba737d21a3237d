//! The Levels panel: whether a read must meet a write, and how many failures each consistency level survives.
//!
//! What a level waits for is the coordinator's [`Tally`]. It is applied here to the marked key's real replicas.

use std::rc::Rc;

use super::focus::Focus;
use super::words::{Tone, sentences};
use crate::model::{Consistency, NodeId, Replication, sort_by};
use crate::node::Tally;
use crate::sim::{Machine, World};

#[derive(Clone, Debug, PartialEq)]
pub struct Levels {
    /// The write's level and the read's.
    pub chosen: [Consistency; 2],
    /// Such as `2 + 2 > 3`.
    pub sum: String,
    pub verdict: String,
    pub tone: Tone,
    /// Each replica, and whether the write and the read reach it when they share as few as they can.
    pub replicas: Vec<(NodeId, [bool; 2])>,
    pub rows: Vec<Promise>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Promise {
    pub level: Consistency,
    pub needs: String,
    /// How many replicas can be down.
    pub survives: String,
    /// Enough of them are running now.
    pub met: bool,
}

/// One key's replicas, and a coordinator in the client's datacenter.
pub(super) struct Placement<'a> {
    replicas: Vec<&'a Machine>,
    replication: &'a Replication,
    home: Rc<str>,
    several: bool,
}

/// The places among the replicas that count, their datacenter if that matters, and how many must answer.
type Quota = (Vec<usize>, Option<Rc<str>>, usize);

impl<'a> Placement<'a> {
    pub fn of(world: &'a World, focus: &Focus, home: Rc<str>) -> Placement<'a> {
        let (ring, replication) = (world.ring(), focus.replication(world));
        let token = focus.decorated(world).map_or(ring.partitioner().minimum(), |key| key.token);
        let mut replicas: Vec<_> =
            ring.replicas(replication, token).iter().filter_map(|&id| world.machine(id)).collect();
        sort_by(&mut replicas, |a, b| a.location.datacenter.cmp(&b.location.datacenter));
        Placement {
            replicas,
            replication,
            several: world.machines().any(|other| other.location.datacenter != home),
            home,
        }
    }

    fn quotas(&self, level: Consistency) -> Vec<Quota> {
        let quota = |(datacenter, required): (Option<&Rc<str>>, u16)| {
            let counts =
                |&place: &usize| datacenter.is_none_or(|name| self.replicas[place].location.datacenter == *name);
            // At ANY a hint will do, which no read sees.
            let required = if level == Consistency::Any { 0 } else { required.into() };
            ((0..self.replicas.len()).filter(counts).collect(), datacenter.filter(|_| self.several).cloned(), required)
        };
        Tally::new(level, self.replication, &self.home).quotas().map(quota).collect()
    }

    fn promise(&self, level: Consistency) -> Promise {
        let quotas = self.quotas(level);
        let each = |figure: &dyn Fn(usize, usize) -> String| {
            let part = |(places, datacenter, required): &Quota| match (figure(places.len(), *required), datacenter) {
                (figure, Some(datacenter)) => t!("{figure} in {datacenter}", figure, datacenter),
                (figure, None) => figure,
            };
            quotas.iter().map(part).collect::<Vec<_>>().join(t!(", "))
        };
        let running = |places: &[usize]| places.iter().filter(|&&place| self.replicas[place].node().is_some()).count();
        Promise {
            level,
            needs: match level {
                Consistency::Any => t!("only a hint").into(),
                _ => each(&|all, required| t!("{required} of {all}", required, all)),
            },
            survives: match quotas.iter().any(|(places, _, required)| *required > places.len()) {
                true => t!("always fails").into(),
                false => each(&|all, required| (all - required).to_string()),
            },
            met: quotas.iter().all(|(places, _, required)| running(places) >= *required),
        }
    }

    /// The replicas that a write and a read reach if they keep as far apart as their levels allow.
    fn apart(&self, levels: [Consistency; 2]) -> Vec<[bool; 2]> {
        let (quotas, mut reached) = (levels.map(|level| self.quotas(level)), vec![[false; 2]; self.replicas.len()]);
        // The one that is tied to datacenters chooses first, so that the other can keep out of its way.
        let is_free = |side: usize| quotas[side].iter().all(|(_, datacenter, _)| datacenter.is_none());
        for side in if is_free(0) && !is_free(1) { [1, 0] } else { [0, 1] } {
            for (places, _, required) in &quotas[side] {
                let mut places = places.clone();
                sort_by(&mut places, |&a, &b| {
                    reached[a][1 - side].cmp(&reached[b][1 - side]).then(if side == 0 { a.cmp(&b) } else { b.cmp(&a) })
                });
                places.iter().take(*required).for_each(|&place| reached[place][side] = true);
            }
        }
        reached
    }

    pub fn levels(&self, chosen: [Consistency; 2]) -> Levels {
        let (reached, quotas) = (self.apart(chosen), chosen.map(|level| self.quotas(level)));
        let shared = reached.iter().filter(|both| **both == [true; 2]).count();
        // Where one of them stays in a datacenter and the other must be there too, only that one is counted.
        let is_tied = |quotas: &Vec<Quota>| quotas.iter().all(|(_, datacenter, _)| datacenter.is_some());
        let local = quotas.iter().all(is_tied) && chosen.iter().any(|level| level.is_local());
        let counted = |place: &usize| !local || self.replicas[*place].location.datacenter == self.home;
        let [write, read] =
            [0, 1].map(|side| (0..reached.len()).filter(counted).filter(|&place| reached[place][side]).count());
        let factor = (0..reached.len()).filter(counted).count();
        let impossible = |side: &usize| quotas[*side].iter().any(|(places, _, required)| *required > places.len());
        let (tone, verdict) = match (0..2).find(impossible) {
            Some(side) => {
                (Tone::Bad, t!("{level} needs more replicas than there are, so it always fails.", level = chosen[side]))
            }
            None if shared > 0 => {
                (Tone::Good, t!("Every read meets a replica that has the latest acknowledged write.").into())
            }
            None => (Tone::Warning, t!("A read can miss an acknowledged write.").into()),
        };
        let elsewhere = (shared > 0 && self.several && chosen.iter().any(|level| level.is_local()))
            .then(|| t!("That holds for clients in {datacenter}.", datacenter = self.home));
        let sign = if read + write > factor { ">" } else { "≤" };
        let shown = |level: &Consistency| {
            !level.is_serial() && (self.several || !level.is_local() && *level != Consistency::EachQuorum)
                || chosen.contains(level)
        };
        Levels {
            chosen,
            sum: if tone == Tone::Bad { String::new() } else { format!("R {read} + W {write} {sign} RF {factor}") },
            verdict: sentences([verdict, elsewhere.unwrap_or_default()]),
            tone,
            replicas: self.replicas.iter().map(|machine| machine.id).zip(reached).collect(),
            rows: Consistency::LEVELS.into_iter().filter(shown).map(|level| self.promise(level)).collect(),
        }
    }
}
