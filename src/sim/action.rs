//! Everything that can be done to the world.

use std::rc::Rc;

use super::driver::Caller;
use super::operator::{Goal, RingChange, already_running};
use super::{Condition, Cut, Event, Fill, Halt, LossRule, Party, Product, Settings, Sink, Workload, World};
use crate::model::{Error, NodeId, Result, Span, Ticket};
use crate::node::{Admin, Config, Join, Verb};

/// Generations are seconds in 32 bits, and the clocks must stay well inside that.
const MAX_ELAPSED: Span = Span::seconds(50 * 365 * 86_400);

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Cql {
        client: Rc<str>,
        text: Rc<str>,
    },
    /// Adds a client, or changes the one of that name.
    Configure(Rc<Settings>),
    /// The same, once one of its contact points has answered.
    Connect(Rc<Settings>),
    Admin(NodeId, Admin),
    /// Sets a `cassandra.yaml` key on some nodes or, given none, on all, future ones too.
    Config {
        key: Rc<str>,
        value: Rc<str>,
        nodes: Vec<NodeId>,
    },
    Add(NewNode),
    Halt(Halt, Vec<NodeId>),
    Start(Vec<NodeId>),
    Freeze(Vec<NodeId>, Span),
    Slow(Vec<NodeId>, Span),
    Skew(Vec<NodeId>, Span),
    Cut(Vec<Cut>),
    Lose(LossRule),
    /// Loses the next such message to arrive, of those in flight from one node to the other.
    Drop(Verb, NodeId, NodeId),
    Heal,
    /// The one-way time between two datacenters.
    Latency([Rc<str>; 2], Span),
    Run(Span),
    Skip(Span),
    Settle,
    Until(Condition),
    Traffic(Workload),
    /// Stops the workload of that client, or all.
    StopTraffic(Option<Rc<str>>),
    Fill(Fill),
}

/// What is left out is chosen to suit the cluster.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NewNode {
    pub id: Option<NodeId>,
    pub datacenter: Option<Rc<str>>,
    pub rack: Option<Rc<str>>,
    pub num_tokens: Option<u32>,
    pub auto_bootstrap: Option<bool>,
    pub join: Join,
}

impl World {
    /// Begins an action. Its outcome reaches `sink.finished` under the ticket, now or during a later [`World::run`].
    pub fn act(&mut self, action: Action, sink: &mut Sink) -> Ticket {
        self.run(self.time(), &mut { u64::MAX }, sink);
        let ticket = self.next_ticket();
        if !matches!(action, Action::Cql { .. }) {
            sink.record(self.time(), ticket, Event::Acted(Rc::new(action.clone())));
        }
        match self.begin(action, ticket, sink) {
            Ok(false) => {}
            result => sink.finish(self.time(), ticket, result.map(|_| Product::Nothing)),
        }
        ticket
    }

    /// Tells whether the action is already complete.
    fn begin(&mut self, action: Action, ticket: Ticket, sink: &mut Sink) -> Result<bool> {
        let goal = match action {
            Action::Cql { client, text } => {
                return self.invoke(&client, text, ticket, Caller::Action, sink).map(|()| false);
            }
            Action::Configure(settings) | Action::Connect(settings)
                if settings.timeout.max(settings.connect_timeout) > Span::MAX_WAIT =>
            {
                return Err(Error::limit("A client's timeout is at most a day."));
            }
            Action::Connect(settings) => return self.connect(settings, ticket, sink).map(|()| false),
            Action::Fill(fill) => {
                self.start_fill(fill, ticket, sink);
                return Ok(false);
            }
            Action::Admin(node, admin) if RingChange::is_made_by(&admin) => Goal::Turn(RingChange::Admin(node, admin)),
            Action::Admin(node, Admin::Stop) => return self.begin(Action::Halt(Halt::Stop, vec![node]), ticket, sink),
            Action::Admin(node, admin) => self.send_admin(node, admin, ticket)?,
            Action::Add(new) => Goal::Turn(RingChange::Add(self.name_node(&new)?, new)),
            Action::Halt(Halt::Stop, nodes) => {
                let running = self.running_among(&nodes)?;
                running.iter().for_each(|&id| self.command(id, Admin::Stop, ticket));
                Goal::Stopping(running)
            }
            Action::Start(nodes) => self.start_all(&nodes, ticket, sink)?,
            Action::Run(span) => Goal::Reach(self.time() + span.max(Span(1))),
            Action::Skip(span) if self.now().elapsed.0 + span.0 > MAX_ELAPSED.0 => {
                return Err(Error::limit("A run lasts at most 50 years."));
            }
            Action::Skip(span) => Goal::Skip(self.now().elapsed + span),
            Action::Settle => Goal::Settle,
            Action::Until(condition) => Goal::Until(condition),
            change => return self.change(change, ticket, sink).map(|()| true),
        };
        self.pursue(ticket, goal);
        Ok(false)
    }

    /// The actions that take no time.
    fn change(&mut self, action: Action, ticket: Ticket, sink: &mut Sink) -> Result<()> {
        if let Action::Config { nodes, .. }
        | Action::Freeze(nodes, _)
        | Action::Slow(nodes, _)
        | Action::Skew(nodes, _) = &action
        {
            self.require_all(nodes)?;
        }
        match action {
            Action::Configure(settings) => self.drivers.configure(settings),
            Action::Config { key, value, nodes } => self.configure(&key, &value, nodes, ticket, sink)?,
            Action::Halt(how, nodes) => {
                self.running_among(&nodes)?.into_iter().for_each(|id| self.halt(id, how, ticket, sink));
            }
            Action::Freeze(_, span) if span > Span::MAX_WAIT => {
                return Err(Error::limit("A freeze lasts at most a day."));
            }
            Action::Freeze(nodes, span) => {
                self.require_running(&nodes)?;
                let now = self.time();
                for id in nodes {
                    self.machine_mut(id)?.freeze(now, span);
                }
            }
            Action::Slow(nodes, span) => nodes.into_iter().for_each(|id| self.wire.network.set_slowness(id, span)),
            Action::Skew(nodes, span) => {
                for id in nodes {
                    self.machine_mut(id)?.skew = span;
                }
            }
            Action::Cut(cuts) => self.wire.network.cuts.extend(cuts),
            Action::Lose(rule) => self.wire.network.losses.push(rule),
            Action::Drop(verb, from, to) => self.drop_message(verb, from, to)?,
            Action::Heal => self.wire.network.heal(),
            Action::Latency(datacenters, span) => self.wire.network.set_latency(datacenters, span),
            Action::Traffic(workload) => self.start_workload(workload)?,
            Action::StopTraffic(name) => self.stop_workloads(name.as_deref()),
            _ => unreachable!("`begin` takes every action that lasts"),
        }
        Ok(())
    }

    /// A running node takes the setting at once, as if it could be set over JMX.
    fn configure(
        &mut self,
        key: &str,
        value: &str,
        mut nodes: Vec<NodeId>,
        ticket: Ticket,
        sink: &mut Sink,
    ) -> Result<()> {
        let changed = |config: &Config| {
            let mut config = config.clone();
            config.set(key, value).map(|()| config)
        };
        let defaults = changed(&self.defaults)?;
        if nodes.is_empty() {
            self.defaults = Rc::new(defaults);
            nodes = self.machines().map(|machine| machine.id).collect();
        }
        for id in nodes {
            let machine = self.machine_mut(id)?;
            machine.config = Rc::new(changed(&machine.config)?);
            if let Some(config) = machine.node().map(|node| changed(node.config())).transpose()? {
                self.drive(id, ticket, sink, |node, ctx| node.set_config(config, ctx));
            }
        }
        Ok(())
    }

    fn drop_message(&mut self, verb: Verb, from: NodeId, to: NodeId) -> Result<()> {
        let link = (Party::Node(from), Party::Node(to), Some(verb));
        let hops = self.in_flight().map(|(hop, _)| hop).filter(|hop| (hop.from, hop.to, hop.verb) == link);
        let next = hops.filter(|hop| !self.network().is_dropped(hop)).min_by_key(|hop| (hop.arrives, hop.departs));
        let next = next.ok_or_else(|| Error::usage(format!("No {} is in flight from {from} to {to}.", verb.name())))?;
        self.wire.network.dropped.push((verb, from, to, next.departs));
        Ok(())
    }

    fn require_all(&self, nodes: &[NodeId]) -> Result<()> {
        nodes.iter().try_for_each(|&id| self.require(id).map(drop))
    }

    fn require_running(&self, nodes: &[NodeId]) -> Result<()> {
        nodes.iter().try_for_each(|&id| {
            self.require(id)?.node().map(drop).ok_or_else(|| Error::usage(format!("{id} is not running.")))
        })
    }

    /// Of several nodes, those already halted are passed over.
    fn running_among(&self, nodes: &[NodeId]) -> Result<Vec<NodeId>> {
        self.require_all(nodes)?;
        let running: Vec<NodeId> = nodes.iter().copied().filter(|&id| self.node(id).is_some()).collect();
        if running.is_empty() {
            self.require_running(nodes)?;
        }
        Ok(running)
    }

    /// Of several nodes, those already running are passed over. One that never joined tries again, in its turn.
    fn start_all(&mut self, nodes: &[NodeId], ticket: Ticket, sink: &mut Sink) -> Result<Goal> {
        self.require_all(nodes)?;
        let halted = nodes.iter().copied().filter(|&id| self.node(id).is_none());
        let (members, unjoined): (Vec<_>, Vec<_>) =
            halted.partition(|&id| self.machine(id).is_some_and(|machine| machine.has_joined()));
        members.iter().for_each(|&id| self.start(id, ticket, sink));
        match (unjoined.split_last(), nodes.first()) {
            (Some((&last, earlier)), _) => {
                for &id in earlier {
                    let unawaited = self.next_ticket();
                    self.pursue(unawaited, Goal::Turn(RingChange::Retry(id)));
                }
                Ok(Goal::Turn(RingChange::Retry(last)))
            }
            (None, Some(&id)) if members.is_empty() => Err(already_running(id)),
            _ => Ok(Goal::Spread(Product::Nothing)),
        }
    }
}
