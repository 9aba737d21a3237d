//! Clients' statements in flight: sending, paging, retrying and giving up.

use std::collections::VecDeque;
use std::rc::Rc;

use super::client::Verdict;
use super::queue::Due;
use super::{Client, Event, Hop, Outcome, Party, Product, Settings, Sink, World};
use crate::cql::{self, Rows};
use crate::model::{Error, ErrorKind, NodeId, Result, Ticket, Time, Timestamp, mix, murmur3};
use crate::node::{Answer, Attempt, Query, Response};
use crate::ring::Replicas;

/// What a driver first asks of its contact point.
const HANDSHAKE: &str = "SELECT cluster_name FROM system.local";

/// Who awaits a statement's outcome.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Caller {
    Action,
    /// An action that sets up the client whose settings the call holds.
    Connect,
    Workload,
    /// The `fill` with this ticket.
    Fill(Ticket),
}

#[derive(Clone, Debug)]
struct Call {
    ticket: Ticket,
    caller: Caller,
    settings: Rc<Settings>,
    query: Query,
    /// The coordinator first, then those to fall back on.
    plan: Replicas,
    retried: bool,
    deadline: Time,
    rows: Option<Rows>,
    pages: u32,
    warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Drivers {
    clients: Vec<Client>,
    /// By deadline, and oldest first among equals.
    calls: VecDeque<Call>,
    /// One timer serves all deadlines.
    timer: Option<Time>,
}

impl Default for Drivers {
    fn default() -> Drivers {
        Drivers {
            clients: vec![Client::new(Rc::new(Settings::new(Settings::DEFAULT_NAME)))],
            calls: VecDeque::new(),
            timer: None,
        }
    }
}

impl Drivers {
    pub fn is_idle(&self) -> bool {
        self.calls.is_empty()
    }

    /// Adds a client, or changes the one of that name.
    pub fn configure(&mut self, settings: Rc<Settings>) {
        match self.clients.iter_mut().find(|client| client.settings.name == settings.name) {
            Some(client) => {
                // A clock that is put back belongs to another process, whose timestamps start afresh.
                if client.settings.skew != settings.skew {
                    client.last_timestamp = Timestamp::default();
                }
                client.settings = settings;
            }
            None => self.clients.push(Client::new(settings)),
        }
    }

    fn take(&mut self, attempt: Attempt) -> Option<Call> {
        let first = self.calls.partition_point(|call| call.deadline < attempt.deadline);
        let mut due_then = self.calls.range(first..).take_while(|call| call.deadline == attempt.deadline);
        let index = first + due_then.position(|call| call.ticket == attempt.ticket)?;
        self.calls.remove(index)
    }
}

impl Query {
    pub(super) fn of(settings: &Settings, text: &str) -> Result<Query> {
        Ok(Query {
            keyspace: settings.keyspace.clone(),
            consistency: settings.consistency,
            serial_consistency: settings.serial_consistency,
            page_size: settings.page_size,
            credentials: settings.credentials.clone(),
            ..Query::new(cql::parse(text)?)
        })
    }
}

impl World {
    pub fn clients(&self) -> &[Client] {
        &self.drivers.clients
    }

    pub fn client(&self, name: &str) -> Option<&Client> {
        self.clients().iter().find(|client| *client.settings.name == *name)
    }

    /// What one node alone would answer to a SELECT, with no message and no repair; if it is down, on starting.
    pub fn peek(&self, id: NodeId, settings: &Settings, text: &str) -> Result<Rows> {
        let Some(node) = self.require(id)?.node() else {
            let mut copy = self.clone();
            copy.start(id, Ticket::NONE, &mut Sink::default());
            return copy.peek(id, settings, text);
        };
        node.peek(&Query::of(settings, text)?, self.now_on(id).wall)
    }

    /// Sends a statement on its way. An error means that nothing was sent.
    pub(super) fn invoke(
        &mut self,
        name: &str,
        text: Rc<str>,
        ticket: Ticket,
        caller: Caller,
        sink: &mut Sink,
    ) -> Result<()> {
        let index = self.clients().iter().position(|client| *client.settings.name == *name);
        let index = index.ok_or_else(|| Error::usage(format!("There is no client '{name}'.")))?;
        let settings = self.drivers.clients[index].settings.clone();
        let mut query = Query::of(&settings, &text)?;
        let plan = self.query_plan(&self.drivers.clients[index], &query.statement);
        if plan.is_empty() {
            return Err(self.no_host(settings.via.as_slice(), "Connection refused"));
        }
        let client = &mut self.drivers.clients[index];
        client.requests = client.requests.wrapping_add(1);
        client.last_timestamp = self.wire.now(settings.skew).wall.max(Timestamp(client.last_timestamp.0 + 1));
        query.timestamp = (!settings.server_timestamps).then_some(client.last_timestamp);
        let (client, consistency, background) = (settings.name.clone(), query.consistency, caller != Caller::Action);
        sink.record(self.time(), ticket, Event::Invoked { client, text, consistency, background });
        self.begin_call(ticket, caller, settings, query, plan, sink);
        Ok(())
    }

    /// Tries the contact points in turn; the settings take effect when one has answered.
    pub(super) fn connect(&mut self, settings: Rc<Settings>, ticket: Ticket, sink: &mut Sink) -> Result<()> {
        // A machine without power refuses nothing: it just stays silent.
        let listens = |id: &NodeId| {
            self.machine(*id)
                .is_some_and(|machine| machine.looks_open(machine.halted().map_or(self.time(), |(_, since)| since)))
        };
        let mut plan: Replicas = settings.contact_points.iter().copied().filter(listens).collect();
        let query = Query { handshake: true, ..Query::of(&settings, HANDSHAKE)? };
        if settings.contact_points.is_empty() {
            plan = self.query_plan(&Client::new(settings.clone()), &query.statement);
        }
        if plan.is_empty() {
            return Err(self.no_host(&settings.contact_points, "Connection refused"));
        }
        self.begin_call(ticket, Caller::Connect, settings, query, plan, sink);
        Ok(())
    }

    fn no_host(&self, tried: &[NodeId], cause: &str) -> Error {
        let causes: Vec<String> = tried.iter().map(|id| format!("'{}:9042': {cause}", id.address())).collect();
        Error::new(
            ErrorKind::NoHostAvailable,
            format!("('Unable to complete the operation against any hosts', {{{}}})", causes.join(", ")),
        )
    }

    fn begin_call(
        &mut self,
        ticket: Ticket,
        caller: Caller,
        settings: Rc<Settings>,
        query: Query,
        plan: Replicas,
        sink: &mut Sink,
    ) {
        let (deadline, rows, warnings) = Default::default();
        self.send(
            Call { ticket, caller, settings, query, plan, retried: false, deadline, rows, pages: 0, warnings },
            sink,
        );
    }

    fn send(&mut self, mut call: Call, sink: &mut Sink) {
        let (to, departs, network) = (call.plan[0], self.time(), &self.wire.network);
        let latency = network.client_latency(to, self.home_of(&call.settings), departs);
        let arrives = departs + latency + network.slowness(to);
        call.deadline = departs
            + call.query.agreement_wait()
            + if call.caller == Caller::Connect { call.settings.connect_timeout } else { call.settings.timeout };
        let attempt = Attempt { ticket: call.ticket, deadline: call.deadline, latency };
        sink.record(
            departs,
            call.ticket,
            Event::Sent(Hop { from: Party::Client, to: Party::Node(to), verb: None, departs, arrives }),
        );
        let due =
            Due::Query { to, incarnation: self.incarnation(to), departs, attempt, query: Box::new(call.query.clone()) };
        self.wire.queue.push(arrives, call.ticket, due);
        self.watch_deadline(call.deadline);
        let calls = &mut self.drivers.calls;
        calls.insert(calls.partition_point(|other| other.deadline <= call.deadline), call);
    }

    fn watch_deadline(&mut self, deadline: Time) {
        if self.drivers.timer.is_none_or(|timer| deadline < timer) {
            self.drivers.timer = Some(deadline);
            self.wire.queue.push(deadline, Ticket::NONE, Due::ClientTimer);
        }
    }

    pub(super) fn receive_answer(&mut self, attempt: Attempt, answer: Result<Answer>, sink: &mut Sink) {
        let Some(mut call) = self.drivers.take(attempt) else {
            return;
        };
        let Answer { response, warnings } = match answer {
            Ok(answer) => answer,
            Err(error) => return self.reconsider(call, error, sink),
        };
        call.warnings.extend(warnings);
        match response {
            Response::Void => {}
            Response::Keyspace(keyspace) => {
                let current = self.client(&call.settings.name).map_or(&call.settings, |client| &client.settings);
                self.drivers.configure(Rc::new(Settings { keyspace: Some(keyspace), ..Settings::clone(current) }));
            }
            Response::Rows(page, paging_state) => {
                call.pages += 1;
                match &mut call.rows {
                    Some(rows) => rows.rows.extend(page.rows),
                    None => call.rows = Some(page),
                }
                if paging_state.is_some() {
                    (call.query.paging_state, call.retried) = (paging_state, false);
                    return self.send(call, sink);
                }
            }
        }
        self.conclude(call, Ok(()), sink);
    }

    fn reconsider(&mut self, mut call: Call, error: Error, sink: &mut Sink) {
        let verdict = match error.kind {
            ErrorKind::OperationTimedOut | ErrorKind::ConnectionShutdown if call.caller == Caller::Connect => {
                Verdict::NextHost
            }
            kind => call.settings.verdict(kind, call.retried),
        };
        match verdict {
            Verdict::Ignore => {
                sink.record(self.time(), call.ticket, Event::Forgiven);
                return self.conclude(call, Ok(()), sink);
            }
            Verdict::SameHost(consistency) => call.query.consistency = consistency,
            Verdict::NextHost if call.plan.len() > 1 => drop(call.plan.remove(0)),
            Verdict::NextHost if call.caller == Caller::Connect => {
                let error = self.no_host(&call.plan, "timed out");
                return self.conclude(call, Err(error), sink);
            }
            Verdict::NextHost | Verdict::Fail => return self.conclude(call, Err(error), sink),
        }
        call.retried = true;
        sink.record(self.time(), call.ticket, Event::Retried { consistency: call.query.consistency });
        self.send(call, sink);
    }

    fn conclude(&mut self, call: Call, result: Result<()>, sink: &mut Sink) {
        let Call { ticket, caller, settings, plan, rows, pages, warnings, .. } = call;
        let cells = rows.iter().flat_map(|rows| rows.rows.iter().flatten().flatten());
        let told = cells.map(|cell| &cell[..]).chain(result.as_ref().err().map(|error| error.message.as_bytes()));
        self.digest = told.map(|bytes| murmur3(bytes).0 as u64).fold(self.digest, mix);
        let product = rows.filter(|_| caller != Caller::Connect).map_or(Product::Nothing, Product::Rows);
        let outcome = Outcome { result: result.map(|()| product), warnings, coordinator: plan.first().copied(), pages };
        if caller == Caller::Connect && outcome.result.is_ok() {
            self.drivers.configure(settings);
        }
        match caller {
            Caller::Action | Caller::Connect => sink.finish(self.time(), ticket, outcome),
            Caller::Workload | Caller::Fill(_) => {
                let outcome = Rc::new(outcome);
                sink.record(self.time(), ticket, Event::Finished(outcome.clone()));
                self.count_background(caller, &outcome, sink);
            }
        }
    }

    pub(super) fn time_out_calls(&mut self, sink: &mut Sink) {
        let now = self.time();
        if self.drivers.timer.take_if(|timer| *timer <= now).is_none() {
            return;
        }
        while let Some(call) = self.drivers.calls.pop_front_if(|call| call.deadline <= now) {
            let host = call.plan[0].address();
            let message = format!(
                "errors={{'{host}:9042': 'Client request timeout. See Session.execute[_async](timeout)'}}, last_host={host}:9042"
            );
            self.reconsider(call, Error::new(ErrorKind::OperationTimedOut, message), sink);
        }
        if let Some(next) = self.drivers.calls.front().map(|call| call.deadline) {
            self.watch_deadline(next);
        }
    }

    pub(super) fn close_connections(&mut self, node: NodeId, sink: &mut Sink) {
        let closed: VecDeque<Call>;
        (closed, self.drivers.calls) = self.drivers.calls.drain(..).partition(|call| call.plan[0] == node);
        for call in closed {
            let message = format!("Connection to {}:9042 was closed", node.address());
            self.reconsider(call, Error::new(ErrorKind::ConnectionShutdown, message), sink);
        }
    }
}
