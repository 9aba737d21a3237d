//! What a node says about itself, and the versions that order it.

use std::rc::Rc;

use uuid::Uuid;

use crate::model::{Location, NodeId, Timestamp, Token};
use crate::ring::{Member, MemberState};

/// The newest thing known about an endpoint. A higher generation beats any version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Digest {
    /// The process's start, in seconds since 1970; 0 when nothing has been heard.
    pub generation: u32,
    pub version: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Gossiping, but without tokens yet.
    Starting,
    Boot,
    BootReplace(NodeId),
    /// Replacing a node of the same address: looks dead, so gets hints and no writes.
    Hibernate,
    Normal,
    Leaving,
    /// Holds when peers may forget the node.
    Left(Timestamp),
    Moving(Token),
    Removing,
    Removed(Timestamp),
    Shutdown,
}

impl Status {
    /// The word that `nodetool gossipinfo` prints.
    pub fn name(self) -> &'static str {
        match self {
            Self::Starting => "",
            Self::Boot => "BOOT",
            Self::BootReplace(_) => "BOOT_REPLACE",
            Self::Hibernate => "hibernate",
            Self::Normal => "NORMAL",
            Self::Leaving => "LEAVING",
            Self::Left(_) => "LEFT",
            Self::Moving(_) => "MOVING",
            Self::Removing => "removing",
            Self::Removed(_) => "removed",
            Self::Shutdown => "shutdown",
        }
    }

    /// Whether a node with this status is never marked up.
    pub fn is_dead(self) -> bool {
        matches!(self, Self::Hibernate | Self::Left(_) | Self::Removing | Self::Removed(_) | Self::Shutdown)
    }

    /// Whether the node has yet to own anything, so that peers forget it if it falls silent.
    pub fn is_joining(self) -> bool {
        matches!(self, Self::Starting | Self::Boot | Self::BootReplace(_))
    }

    pub fn owns_tokens(self) -> bool {
        !self.is_joining() && self.expiry().is_none()
    }

    /// For a node that is out of the ring for good, when to forget it.
    pub fn expiry(self) -> Option<Timestamp> {
        match self {
            Self::Left(expiry) | Self::Removed(expiry) => Some(expiry),
            _ => None,
        }
    }

    fn member_state(self) -> Option<MemberState> {
        match self {
            Self::Starting | Self::Left(_) | Self::Removed(_) => None,
            Self::Boot => Some(MemberState::Joining),
            Self::BootReplace(dead) => Some(MemberState::Replacing(dead)),
            Self::Hibernate | Self::Normal | Self::Shutdown => Some(MemberState::Normal),
            Self::Leaving | Self::Removing => Some(MemberState::Leaving),
            Self::Moving(token) => Some(MemberState::Moving(token)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Versioned<T> {
    pub value: T,
    pub version: u32,
}

/// What does not change while a process lives.
#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub host_id: Uuid,
    pub location: Location,
}

/// An endpoint's application states. Versions within a generation are totally ordered, so a whole newer `States` can
/// stand in for the entries that changed.
#[derive(Clone, Debug, PartialEq)]
pub struct States {
    pub identity: Versioned<Identity>,
    pub schema: Versioned<Uuid>,
    pub load_bytes: Versioned<u64>,
    pub tokens: Versioned<Rc<[Token]>>,
    pub status: Versioned<Status>,
}

impl States {
    pub fn new(identity: Identity, schema: Uuid, load_bytes: u64) -> States {
        States {
            identity: Versioned { value: identity, version: 1 },
            schema: Versioned { value: schema, version: 2 },
            load_bytes: Versioned { value: load_bytes, version: 3 },
            tokens: Versioned { value: Rc::new([]), version: 0 },
            status: Versioned { value: Status::Starting, version: 0 },
        }
    }

    pub fn version(&self) -> u32 {
        self.schema.version.max(self.load_bytes.version).max(self.status.version)
    }

    pub fn location(&self) -> &Location {
        &self.identity.value.location
    }

    pub fn host_id(&self) -> Uuid {
        self.identity.value.host_id
    }

    /// The endpoint's place in the ring, if it has one.
    pub fn member(&self, id: NodeId) -> Option<Member> {
        let state = self.status.value.member_state()?;
        Some(Member { id, location: self.location().clone(), tokens: self.tokens.value.clone(), state })
    }
}
