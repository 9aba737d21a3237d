//! A machine: a drive, a configuration, a clock, and perhaps a running process.

use std::ops::Range;
use std::rc::Rc;

use super::wire::Port;
use super::{Event, Sink, World};
use crate::gossip::Status;
use crate::model::{Error, Location, NodeId, Result, Span, Ticket, Time, mix, sort_by};
use crate::node::{Config, Context, Drive, Join, Node, Setup};
use crate::storage::Loss;

/// How long a driver's connection to a powerless machine looks open: until its heartbeat fails.
const CONNECTION_HEARTBEAT: Span = Span::seconds(30);

const NEVER_FROZEN: Range<Time> = Time(i64::MIN)..Time(i64::MIN);

/// The ways in which a process ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Stop,
    /// The process is killed; the operating system keeps what was written and closes the connections.
    Crash,
    /// What was not synced is lost or torn, and nobody is told.
    PowerOff,
}

#[derive(Clone, Debug)]
enum Process {
    Running(Box<Node>),
    Halted { drive: Box<Drive>, how: Halt, since: Time },
}

#[derive(Clone, Debug)]
pub struct Machine {
    pub id: NodeId,
    pub location: Location,
    /// Its `cassandra.yaml`. A running node may differ, by what `nodetool` switched.
    pub config: Rc<Config>,
    /// How far ahead its wall clock is.
    pub skew: Span,
    pub(super) frozen: Range<Time>,
    pub(super) incarnation: u32,
    join: Join,
    process: Process,
}

impl Machine {
    pub(super) fn new(id: NodeId, location: Location, config: Rc<Config>, join: Join, drive: Drive) -> Machine {
        let process = Process::Halted { drive: Box::new(drive), how: Halt::Stop, since: Time::default() };
        Machine { id, location, config, skew: Span::ZERO, frozen: NEVER_FROZEN, incarnation: 0, join, process }
    }

    pub fn node(&self) -> Option<&Node> {
        match &self.process {
            Process::Running(node) => Some(node),
            Process::Halted { .. } => None,
        }
    }

    /// How and when, on the protocol clock, its process ended.
    pub fn halted(&self) -> Option<(Halt, Time)> {
        match self.process {
            Process::Running(_) => None,
            Process::Halted { how, since, .. } => Some((how, since)),
        }
    }

    /// What is on it while no process runs.
    pub fn drive(&self) -> Option<&Drive> {
        match &self.process {
            Process::Running(_) => None,
            Process::Halted { drive, .. } => Some(drive),
        }
    }

    /// When its pause ends, if it is in one at `now`.
    pub fn frozen_until(&self, now: Time) -> Option<Time> {
        (self.frozen.end > now).then_some(self.frozen.end)
    }

    /// A pause that is under way is made longer, never shorter.
    pub(super) fn freeze(&mut self, now: Time, span: Span) {
        let start = self.frozen_until(now).map_or(now, |_| self.frozen.start);
        self.frozen = start..self.frozen.end.max(now + span);
    }

    pub fn has_joined(&self) -> bool {
        match &self.process {
            Process::Running(node) => !node.system().tokens.is_empty(),
            Process::Halted { drive, .. } => !drive.system.tokens.is_empty(),
        }
    }

    /// Whether a driver would send it a query.
    pub(super) fn looks_open(&self, now: Time) -> bool {
        match &self.process {
            Process::Running(node) => node.accepts_clients(),
            Process::Halted { how, since, .. } => *how == Halt::PowerOff && now - *since < CONNECTION_HEARTBEAT,
        }
    }
}

impl World {
    pub(super) fn install(&mut self, machine: Machine) {
        let id = machine.id;
        self.wire.network.attach(id, &machine.location);
        self.machines.resize(self.machines.len().max(id.index() + 1), None);
        self.machines[id.index()] = Some(machine);
    }

    pub(super) fn incarnation(&self, id: NodeId) -> u32 {
        self.machine(id).map_or(u32::MAX, |machine| machine.incarnation)
    }

    pub(super) fn machine_mut(&mut self, id: NodeId) -> Result<&mut Machine> {
        self.require(id)?;
        Ok(self.machines[id.index()].as_mut().expect("`require` found it"))
    }

    /// The machine, or an error that names those there are.
    pub fn require(&self, id: NodeId) -> Result<&Machine> {
        self.machine(id).ok_or_else(|| {
            let names: Vec<String> = self.machines().map(|machine| machine.id.to_string()).collect();
            Error::usage(format!("There is no node {id}. The nodes are: {}.", names.join(", ")))
        })
    }

    /// Lets a running node take one step.
    pub(super) fn drive(
        &mut self,
        id: NodeId,
        cause: Ticket,
        sink: &mut Sink,
        step: impl FnOnce(&mut Node, &mut Context),
    ) {
        if let Some(Some(Machine { process: Process::Running(node), skew, incarnation, .. })) =
            self.machines.get_mut(id.index())
        {
            let now = self.wire.now(*skew);
            let mut port = Port { wire: &mut self.wire, facts: &mut sink.facts, node: id, incarnation: *incarnation };
            step(node, &mut Context { now, cause, host: &mut port });
        }
    }

    /// Unless the configuration names seeds: the first running owner of each datacenter, else its first owner.
    fn seeds_for(&self, machine: &Machine) -> Vec<NodeId> {
        if !machine.config.seeds.is_empty() {
            return machine.config.seeds.clone();
        }
        let mut owners: Vec<&Machine> = self.machines().filter(|other| other.has_joined()).collect();
        let rank =
            |other: &Machine| (other.location.datacenter.clone(), !machine.has_joined() && other.node().is_none());
        sort_by(&mut owners, |a, b| rank(a).cmp(&rank(b)));
        owners.dedup_by_key(|other| &other.location.datacenter);
        owners.iter().map(|other| other.id).collect()
    }

    pub(super) fn start(&mut self, id: NodeId, cause: Ticket, sink: &mut Sink) {
        let Some(seeds) = self.machine(id).map(|machine| self.seeds_for(machine)) else { return };
        let Some(Some(machine)) = self.machines.get_mut(id.index()) else { return };
        let Process::Halted { drive, .. } = &mut machine.process else { return };
        let (location, config, join) = (machine.location.clone(), machine.config.clone(), machine.join.clone());
        let setup = Setup { id, location, config, seeds, join, seed: self.seed };
        machine.incarnation = self.incarnations;
        self.incarnations += 1;
        sink.record(self.wire.time, cause, Event::Started(id));
        let now = self.wire.now(machine.skew);
        let mut port =
            Port { wire: &mut self.wire, facts: &mut sink.facts, node: id, incarnation: machine.incarnation };
        let node = Node::start(setup, std::mem::take(drive), &mut Context { now, cause, host: &mut port });
        machine.process = Process::Running(Box::new(node));
    }

    pub(super) fn halt(&mut self, id: NodeId, how: Halt, cause: Ticket, sink: &mut Sink) {
        let since = self.wire.time;
        let Some(Some(machine)) = self
            .machines
            .get_mut(id.index())
            .filter(|slot| slot.as_ref().is_some_and(|machine| machine.node().is_some()))
        else {
            return;
        };
        let Process::Running(node) =
            std::mem::replace(&mut machine.process, Process::Halted { drive: Box::default(), how, since })
        else {
            return;
        };
        let has_left = matches!(node.status(), Status::Left(_));
        let at_risk = node.config().unsynced_window(how == Halt::PowerOff).filter(|_| how != Halt::Stop);
        let mut drive = node.halt(match how {
            Halt::Stop => Loss::None,
            Halt::Crash => Loss::Process,
            Halt::PowerOff => Loss::Power(mix(self.seed, since.0 as u64 ^ u64::from(id.0))),
        });
        if drive.system.tokens.is_empty() {
            // An operator wipes a node whose join failed before trying again.
            let generation = drive.system.generation;
            drive = Drive::default();
            drive.system.generation = generation;
        }
        machine.process = Process::Halted { drive: Box::new(drive), how, since };
        // A frozen process neither marks nor syncs its log.
        let stalled = machine.frozen_until(since).map_or(Span::ZERO, |_| since - machine.frozen.start);
        machine.frozen = NEVER_FROZEN;
        sink.record(since, cause, Event::Halted(id, how));
        if let Some(window) = at_risk {
            sink.record(since, cause, Event::TailAtRisk(id, window + stalled));
        }
        if self.wire.truth.member(id).is_some_and(|member| !member.state.is_owner()) {
            self.wire.set_member(id, None);
        }
        if how != Halt::PowerOff {
            self.close_connections(id, sink);
        }
        self.abandon_commands(id, sink);
        if has_left {
            self.retire(id, cause, sink);
        }
    }

    pub(super) fn retire(&mut self, id: NodeId, cause: Ticket, sink: &mut Sink) {
        self.halt(id, Halt::Stop, cause, sink);
        if self.machines.get_mut(id.index()).and_then(Option::take).is_some() {
            sink.record(self.wire.time, cause, Event::Retired(id));
        }
    }
}
