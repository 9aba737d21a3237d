//! The messages of gossip, and what a node does on receiving each.

use std::cmp::Ordering;
use std::rc::Rc;

use super::{ArrivalWindow, Change, Digest, Gossiper, States, Status, Versioned};
use crate::model::{NodeId, Now};

#[derive(Clone, Debug)]
pub enum Gossip {
    /// The sender's digest of every endpoint, by node number. Empty in a shadow round, which asks for everything.
    Syn(Box<[Digest]>),
    Ack(Vec<Item>),
    Ack2(Vec<Item>),
    Echo,
    EchoReply,
    /// With the generation that is ending.
    Shutdown(u32),
}

/// One endpoint's line in an ACK or ACK2.
#[derive(Clone, Debug)]
pub struct Item {
    id: NodeId,
    /// A request for whatever is newer than `digest`. Otherwise `digest` holds a heartbeat.
    wanted: bool,
    digest: Digest,
    states: Option<Rc<States>>,
}

impl Gossip {
    /// The endpoints' states that an ACK or ACK2 carries.
    pub fn states(&self) -> impl Iterator<Item = (NodeId, &Rc<States>)> {
        let items = match self {
            Self::Ack(items) | Self::Ack2(items) => &items[..],
            _ => &[],
        };
        items.iter().filter_map(|item| Some((item.id, item.states.as_ref()?)))
    }

    /// The endpoints that an ACK or ACK2 brings news of, or else those that it asks about.
    pub fn endpoints(&self, wanted: bool) -> Vec<NodeId> {
        let (Self::Ack(items) | Self::Ack2(items)) = self else { return Vec::new() };
        items.iter().filter(|item| item.wanted == wanted).map(|item| item.id).collect()
    }

    /// An ACK as plain news, which calls for no answer.
    pub fn into_states(self) -> Gossip {
        if let Self::Ack(items) = self { Self::Ack2(items) } else { self }
    }
}

impl Gossiper {
    pub fn receive(&mut self, from: NodeId, message: Gossip, now: Now, send: &mut impl FnMut(NodeId, Gossip)) {
        if !self.enabled {
            return;
        }
        match message {
            Gossip::Syn(digests) => send(from, Gossip::Ack(self.examine(&digests))),
            Gossip::Ack(mut items) => {
                // The requests turn into their answers in place.
                items.retain_mut(|item| {
                    let answered = item.wanted && self.digest(item.id) > item.digest;
                    if answered {
                        *item = self.newer_than(item.id, item.digest);
                    } else if !item.wanted {
                        self.apply(item, now, send);
                    }
                    answered
                });
                send(from, Gossip::Ack2(items));
            }
            Gossip::Ack2(items) => items.iter().for_each(|item| self.apply(item, now, send)),
            Gossip::Echo => send(from, Gossip::EchoReply),
            Gossip::EchoReply => {
                if self.status(from).is_some_and(|status| !status.is_dead()) {
                    self.mark_up(from);
                }
            }
            // The highest version keeps any heartbeat still on its way from reviving the node.
            Gossip::Shutdown(generation) if generation >= self.digest(from).generation => {
                self.override_status(from, generation, u32::MAX, Status::Shutdown, now);
            }
            Gossip::Shutdown(_) => {}
        }
    }

    fn examine(&self, theirs: &[Digest]) -> Vec<Item> {
        let count = self.digests.len().max(theirs.len());
        let mut items = Vec::with_capacity(count);
        for id in (0..count as u16).map(NodeId) {
            let (digest, remote) = (self.digest(id), theirs.get(id.index()).copied().unwrap_or_default());
            match digest.cmp(&remote) {
                Ordering::Greater => items.push(self.newer_than(id, remote)),
                Ordering::Less => items.push(Item { id, wanted: true, digest, states: None }),
                // A joining node must also learn of the members that have been down since this node started.
                Ordering::Equal if theirs.is_empty() && self.states(id).is_some() => {
                    items.push(self.newer_than(id, remote))
                }
                Ordering::Equal => {}
            }
        }
        items
    }

    fn newer_than(&self, id: NodeId, theirs: Digest) -> Item {
        let (endpoint, generation) = (&self.endpoints[id.index()], self.digests[id.index()].generation);
        let changed = Digest { generation, version: endpoint.states_version } > theirs;
        let states = if changed { endpoint.states.clone() } else { None };
        Item { id, wanted: false, digest: Digest { generation, version: endpoint.heartbeat }, states }
    }

    fn apply(&mut self, item: &Item, now: Now, send: &mut impl FnMut(NodeId, Gossip)) {
        let &Item { id, digest: heartbeat, ref states, .. } = item;
        if id == self.me || self.is_quarantined(id) {
            return;
        }
        self.make_room(id);
        let (known, endpoint) = (self.digests[id.index()], &mut self.endpoints[id.index()]);
        let restarted = heartbeat.generation > known.generation;
        // Without states, a new generation can only be of an endpoint that was forgotten since it was asked for.
        if heartbeat.generation < known.generation
            || (restarted && (states.is_none() || heartbeat <= endpoint.forgotten))
        {
            return;
        }
        if restarted && !endpoint.alive {
            endpoint.window = ArrivalWindow::default();
        }
        if heartbeat > known {
            endpoint.window.arrive(now.protocol);
            endpoint.heartbeat = heartbeat.version;
            self.digests[id.index()] = heartbeat;
        }
        if let Some(states) = states.as_ref().filter(|states| restarted || states.version() > endpoint.states_version) {
            let heartbeat = Digest { version: endpoint.heartbeat, ..heartbeat };
            self.adopt(id, heartbeat, states.clone(), now);
        }
        if !self.endpoints[id.index()].alive && self.status(id).is_some_and(|status| !status.is_dead()) {
            send(id, Gossip::Echo);
        }
    }

    /// Replaces what is known of another endpoint, and notes what that changes.
    fn adopt(&mut self, id: NodeId, heartbeat: Digest, states: Rc<States>, now: Now) {
        let (old, status) = (self.states(id), states.status.value);
        let same_place = old.is_some_and(|old| {
            old.status.value == status && old.tokens.value == states.tokens.value && old.location() == states.location()
        });
        self.store(id, heartbeat.generation, heartbeat.version, states);
        if same_place {
            return;
        }
        self.changes.push(Change::Status);
        self.transient.retain(|&other| other != id);
        if status.is_joining() || status.expiry().is_some() {
            self.transient.push(id);
        }
        if status.expiry().is_some() {
            self.exclude(id, now);
        } else if status.is_dead() || !self.is_alive(id) {
            self.mark_down(id, None, now);
        }
    }

    /// Speaks for a dead node, under a generation that outranks all that it said itself.
    pub fn advertise(&mut self, id: NodeId, status: Status, now: Now) {
        self.override_status(id, self.digest(id).generation + 1, self.heartbeat(id), status, now);
    }

    fn override_status(&mut self, id: NodeId, generation: u32, heartbeat: u32, value: Status, now: Now) {
        let Some(states) = self.states(id) else { return };
        let status = Versioned { value, version: self.digest(id).version.saturating_add(1) };
        let states = Rc::new(States { status, ..States::clone(states) });
        self.adopt(id, Digest { generation, version: heartbeat }, states, now);
    }
}
