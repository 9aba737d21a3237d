//! What a client sends to its coordinator, and what it gets back.

use std::rc::Rc;

use crate::cql::{Rows, Select, Statement};
use crate::model::{Consistency, Credentials, Span, Timestamp};

/// How long a driver waits for the live nodes to agree after a change of schema.
pub(super) const SCHEMA_AGREEMENT_WAIT: Span = Span::seconds(10);

#[derive(Clone, Debug)]
pub struct Query {
    pub statement: Rc<Statement>,
    pub keyspace: Option<Rc<str>>,
    pub consistency: Consistency,
    pub serial_consistency: Consistency,
    /// `None` leaves it to the coordinator's clock.
    pub timestamp: Option<Timestamp>,
    pub page_size: Option<u32>,
    /// Where the last page ended.
    pub paging_state: Option<Box<Select>>,
    /// The login of the client's connection.
    pub credentials: Option<Rc<Credentials>>,
    /// It opens a connection, so its credentials have yet to be checked.
    pub handshake: bool,
}

impl Query {
    /// The time after it has succeeded that a driver may spend on it, beyond its request timeout.
    pub fn agreement_wait(&self) -> Span {
        if self.statement.changes_schema() { SCHEMA_AGREEMENT_WAIT } else { Span::ZERO }
    }

    /// At ONE, in no keyspace and without paging.
    pub fn new(statement: Statement) -> Query {
        let (keyspace, timestamp, page_size, paging_state, credentials, handshake) = Default::default();
        let (statement, consistency, serial_consistency) = (Rc::new(statement), Consistency::One, Consistency::Serial);
        Query {
            statement,
            keyspace,
            consistency,
            serial_consistency,
            timestamp,
            page_size,
            paging_state,
            credentials,
            handshake,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub response: Response,
    pub warnings: Vec<String>,
}

impl Answer {
    pub const VOID: Answer = Answer { response: Response::Void, warnings: Vec::new() };
}

#[derive(Clone, Debug)]
pub enum Response {
    Void,
    Keyspace(Rc<str>),
    /// With a paging state if there is more.
    Rows(Rows, Option<Box<Select>>),
}
