//! One node's table of endpoints, and its once-a-second round.

use std::rc::Rc;

use uuid::Uuid;

use super::{ArrivalWindow, Digest, Gossip, States, Status, Versioned};
use crate::model::{NodeId, Now, Random, Span, Time, Token};
use crate::ring::Member;

pub const GOSSIP_INTERVAL: Span = Span::seconds(1);
/// How long a node waits for everyone to hear of a change to the ring.
pub const RING_DELAY: Span = Span::seconds(30);
const QUARANTINE: Span = Span::seconds(60);
/// A longer gap between rounds means that this process was paused, not that its peers died.
const MAX_LOCAL_PAUSE: Span = Span::seconds(5);

/// Something that the rest of the node must react to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Up(NodeId),
    /// With the phi that convicted it, or `None` if it said that it was going.
    Down(NodeId, Option<f64>),
    /// Some endpoint's status, tokens or location changed, or it was forgotten.
    Status,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Endpoint {
    pub states: Option<Rc<States>>,
    /// `states.version()`, kept here so that an exchange need not follow the pointer.
    pub states_version: u32,
    pub heartbeat: u32,
    pub alive: bool,
    /// On the elapsed clock.
    pub down_since: Time,
    pub window: ArrivalWindow,
    /// What was known when it was evicted. Nodes that evict at different times would otherwise pass it round for ever.
    pub forgotten: Digest,
}

/// Both tables are indexed by node number, and are equally long.
#[derive(Clone, Debug)]
pub struct Gossiper {
    pub(super) me: NodeId,
    pub(super) digests: Vec<Digest>,
    pub(super) endpoints: Vec<Endpoint>,
    pub(super) quarantined: Vec<(NodeId, Time)>,
    /// Endpoints that may have to be forgotten: those joining and those gone.
    pub(super) transient: Vec<NodeId>,
    pub(super) changes: Vec<Change>,
    pub(super) enabled: bool,
    live: Vec<NodeId>,
    unreachable: Vec<NodeId>,
    seeds: Vec<NodeId>,
    last_round: Time,
    paused_at: Option<Time>,
    random: Random,
}

impl Gossiper {
    /// A gossiper that knows only itself, and stays silent until [`Gossiper::enable`].
    pub fn new(me: NodeId, generation: u32, states: States, seeds: &[NodeId], random: Random) -> Gossiper {
        let mut gossiper = Gossiper {
            me,
            digests: Vec::new(),
            endpoints: Vec::new(),
            quarantined: Vec::new(),
            transient: Vec::new(),
            changes: Vec::new(),
            enabled: false,
            live: Vec::new(),
            unreachable: Vec::new(),
            seeds: seeds.iter().copied().filter(|&seed| seed != me).collect(),
            last_round: Time::default(),
            paused_at: None,
            random,
        };
        gossiper.store(me, generation, 0, Rc::new(states));
        gossiper.endpoints[me.index()].alive = true;
        gossiper
    }

    pub fn enable(&mut self, now: Now) {
        self.enabled = true;
        self.last_round = now.protocol;
    }

    /// Stops gossiping. A member of the ring says so first, and its peers mark it down at once.
    pub fn disable(&mut self, send: &mut impl FnMut(NodeId, Gossip)) {
        let status = self.local().status.value;
        if std::mem::take(&mut self.enabled) && !status.is_dead() && !status.is_joining() {
            self.set_status(Status::Shutdown, None);
            self.live.iter().for_each(|&peer| send(peer, Gossip::Shutdown(self.digest(self.me).generation)));
        }
    }

    /// Outranks all that has been said of this node, and of `rival`, which may be the same.
    pub fn outrank(&mut self, rival: NodeId, now: Now) {
        let highest = self.digest(self.me).generation.max(self.digest(rival).generation);
        self.digests[self.me.index()].generation = (highest + 1).max(now.wall.second().0 as u32);
    }

    /// Adds a peer remembered from `system.peers`: in the ring, and down until it is heard from.
    pub fn add_saved(&mut self, id: NodeId, states: &States, now: Now) {
        let status = Versioned { value: Status::Normal, version: 0 };
        self.store(id, 0, 0, Rc::new(States { status, ..states.clone() }));
        self.mark_down(id, None, now);
    }

    pub fn round(&mut self, now: Now, phi_threshold: f64, send: &mut impl FnMut(NodeId, Gossip)) {
        if !self.enabled {
            return;
        }
        self.endpoints[self.me.index()].heartbeat = self.next_version();
        for peer in self.choose_peers().into_iter().flatten() {
            send(peer, Gossip::Syn(self.digests.as_slice().into()));
        }
        self.convict(now, phi_threshold);
        self.forget_expired(now);
    }

    fn choose_peers(&mut self) -> [Option<NodeId>; 3] {
        let [live, unreachable, seeds] = [&self.live, &self.unreachable, &self.seeds].map(|list| list.len() as u32);
        let random = &mut self.random;
        let first = random.pick(&self.live).copied();
        let retry = unreachable > 0 && random.chance(unreachable, live + 1);
        let second = if retry { random.pick(&self.unreachable).copied() } else { None };
        let wants_seed = live < seeds || !first.is_some_and(|peer| self.seeds.contains(&peer));
        let seed = wants_seed && (live == 0 || random.chance(seeds, live + unreachable));
        [first, second, if seed { random.pick(&self.seeds).copied() } else { None }]
    }

    fn convict(&mut self, now: Now, threshold: f64) {
        if now.protocol - std::mem::replace(&mut self.last_round, now.protocol) > MAX_LOCAL_PAUSE {
            self.paused_at = Some(now.protocol);
        }
        if self.paused_at.is_some_and(|pause| now.protocol - pause < MAX_LOCAL_PAUSE) {
            return;
        }
        for position in (0..self.live.len()).rev() {
            let peer = self.live[position];
            let phi = self.endpoints[peer.index()].window.phi(now.protocol);
            if phi > threshold {
                self.mark_down(peer, Some(phi), now);
            }
        }
    }

    fn forget_expired(&mut self, now: Now) {
        self.quarantined.retain(|&(_, until)| until > now.protocol);
        for position in (0..self.transient.len()).rev() {
            let id = self.transient[position];
            let expired = match self.status(id).and_then(Status::expiry) {
                Some(expiry) => expiry < now.wall,
                None => self.window(id).last_arrival().is_some_and(|last| now.protocol - last > RING_DELAY),
            };
            if expired {
                self.evict(id, now);
            }
        }
    }

    /// Forgets an endpoint, and ignores gossip about it for a while so that peers do not bring it back.
    pub fn evict(&mut self, id: NodeId, now: Now) {
        self.exclude(id, now);
        self.transient.retain(|&other| other != id);
        let forgotten = std::mem::take(&mut self.digests[id.index()]);
        self.endpoints[id.index()] = Endpoint { forgotten, ..Endpoint::default() };
        self.changes.push(Change::Status);
    }

    /// Stops gossiping with an endpoint that has left the ring.
    pub(super) fn exclude(&mut self, id: NodeId, now: Now) {
        self.mark_down(id, None, now);
        self.unreachable.retain(|&other| other != id);
        self.seeds.retain(|&other| other != id);
        self.quarantined.push((id, now.protocol + QUARANTINE));
    }

    pub(super) fn mark_up(&mut self, id: NodeId) {
        if !std::mem::replace(&mut self.endpoints[id.index()].alive, true) {
            self.unreachable.retain(|&other| other != id);
            self.live.push(id);
            self.changes.push(Change::Up(id));
        }
    }

    pub(super) fn mark_down(&mut self, id: NodeId, phi: Option<f64>, now: Now) {
        let endpoint = &mut self.endpoints[id.index()];
        if !self.unreachable.contains(&id) {
            endpoint.down_since = now.elapsed;
            self.unreachable.push(id);
        }
        if std::mem::take(&mut endpoint.alive) {
            self.live.retain(|&other| other != id);
            self.changes.push(Change::Down(id, phi));
        }
    }

    pub(super) fn make_room(&mut self, id: NodeId) {
        if self.digests.len() <= id.index() {
            self.digests.resize(id.index() + 1, Digest::default());
            self.endpoints.resize(id.index() + 1, Endpoint::default());
        }
    }

    pub(super) fn store(&mut self, id: NodeId, generation: u32, heartbeat: u32, states: Rc<States>) {
        self.make_room(id);
        let endpoint = &mut self.endpoints[id.index()];
        (endpoint.heartbeat, endpoint.states_version) = (heartbeat, states.version());
        endpoint.states = Some(states);
        // What is only remembered from before a restart has no generation, and is not gossiped on.
        let version = if generation == 0 { 0 } else { heartbeat.max(endpoint.states_version) };
        self.digests[id.index()] = Digest { generation, version };
    }

    fn next_version(&mut self) -> u32 {
        let digest = &mut self.digests[self.me.index()];
        digest.version += 1;
        digest.version
    }

    fn publish(&mut self, change: impl FnOnce(&mut States, u32)) {
        let mut states = States::clone(self.local());
        change(&mut states, self.next_version());
        self.store(self.me, self.digest(self.me).generation, self.heartbeat(self.me), Rc::new(states));
    }

    /// Announces a status, and with it new tokens.
    pub fn set_status(&mut self, value: Status, tokens: Option<Rc<[Token]>>) {
        let tokens = tokens.map(|value| Versioned { value, version: self.next_version() });
        self.publish(|states, version| {
            states.status = Versioned { value, version };
            if let Some(tokens) = tokens {
                states.tokens = tokens;
            }
        });
        self.changes.push(Change::Status);
    }

    pub fn set_schema(&mut self, value: Uuid) {
        self.publish(|states, version| states.schema = Versioned { value, version });
    }

    pub fn set_load(&mut self, value: u64) {
        self.publish(|states, version| states.load_bytes = Versioned { value, version });
    }

    pub fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }
}

/// What this node believes.
impl Gossiper {
    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    /// A node always believes in itself.
    pub fn is_alive(&self, id: NodeId) -> bool {
        self.endpoints.get(id.index()).is_some_and(|endpoint| endpoint.alive)
    }

    pub fn is_quarantined(&self, id: NodeId) -> bool {
        self.quarantined.iter().any(|&(other, _)| other == id)
    }

    /// The peers believed up, in no useful order.
    pub fn live(&self) -> &[NodeId] {
        &self.live
    }

    /// The peers believed down, in no useful order.
    pub fn unreachable(&self) -> &[NodeId] {
        &self.unreachable
    }

    pub fn seeds(&self) -> &[NodeId] {
        &self.seeds
    }

    /// How long a peer has been believed down; zero if it is up.
    pub fn downtime(&self, id: NodeId, now: Now) -> Span {
        let down = self.endpoints.get(id.index()).filter(|endpoint| !endpoint.alive);
        down.map_or(Span::ZERO, |endpoint| now.elapsed - endpoint.down_since)
    }

    pub fn window(&self, id: NodeId) -> ArrivalWindow {
        self.endpoints.get(id.index()).map(|endpoint| endpoint.window).unwrap_or_default()
    }

    pub fn phi(&self, id: NodeId, now: Time) -> f64 {
        self.endpoints.get(id.index()).map_or(0.0, |endpoint| endpoint.window.phi(now))
    }

    pub fn digest(&self, id: NodeId) -> Digest {
        self.digests.get(id.index()).copied().unwrap_or_default()
    }

    pub fn heartbeat(&self, id: NodeId) -> u32 {
        self.endpoints.get(id.index()).map_or(0, |endpoint| endpoint.heartbeat)
    }

    pub fn states(&self, id: NodeId) -> Option<&Rc<States>> {
        self.endpoints.get(id.index())?.states.as_ref()
    }

    pub fn status(&self, id: NodeId) -> Option<Status> {
        self.states(id).map(|states| states.status.value)
    }

    pub fn local(&self) -> &Rc<States> {
        self.states(self.me).expect("a gossiper is made with its own states and never evicts them")
    }

    /// Every known endpoint, this node included, by number.
    pub fn endpoints(&self) -> impl Iterator<Item = (NodeId, &Rc<States>)> {
        (0..).zip(&self.endpoints).filter_map(|(id, endpoint)| Some((NodeId(id), endpoint.states.as_ref()?)))
    }

    /// The other endpoints that own tokens: the rows of `system.peers`.
    pub fn peers(&self) -> impl Iterator<Item = (NodeId, &Rc<States>)> {
        self.endpoints().filter(|(id, states)| *id != self.me && states.status.value.owns_tokens())
    }

    pub fn members(&self) -> Vec<Member> {
        self.endpoints().filter_map(|(id, states)| states.member(id)).collect()
    }
}
