//! Names of nodes, places, tables and columns.

use std::cmp::Ordering;
use std::fmt;
use std::net::Ipv4Addr;
use std::rc::Rc;

/// Node `nK`, whose address is 127.0.0.0 + K.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u16);

impl NodeId {
    /// The highest K. Gossip keeps dense arrays, so a huge number would cost every node memory.
    pub const MAX: u16 = 999;

    /// Reads `n3` or `127.0.0.3`. `localhost` is n1.
    pub fn parse(text: &str) -> Option<NodeId> {
        let number = match text.strip_prefix(['n', 'N']) {
            Some(digits) => digits.parse().ok()?,
            None if text == "localhost" => 1,
            None => text.parse::<Ipv4Addr>().ok()?.to_bits().checked_sub(0x7f00_0000)?,
        };
        (1..=u32::from(Self::MAX)).contains(&number).then_some(NodeId(number as u16))
    }

    pub fn address(self) -> Ipv4Addr {
        Ipv4Addr::from_bits(0x7f00_0000 + u32::from(self.0))
    }

    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "n{}", self.0)
    }
}

/// Where a node stands, as its snitch reports it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub datacenter: Rc<str>,
    pub rack: Rc<str>,
}

impl Location {
    /// Whether `name` stands for the node here: its own, its datacenter's, its rack's, `DATACENTER:RACK`, or `all`.
    pub fn includes(&self, node: NodeId, name: &str) -> bool {
        let (datacenter, rack) = (&*self.datacenter, &*self.rack);
        NodeId::parse(name) == Some(node)
            || ["all", datacenter, rack].contains(&name)
            || name.split_once(':') == Some((datacenter, rack))
    }
}

/// A table's identity. A table that is dropped and created again gets a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableId(pub uuid::Uuid);

/// The order of its bytes, without a call to compare them.
impl Ord for TableId {
    fn cmp(&self, other: &TableId) -> Ordering {
        self.0.as_u128().cmp(&other.0.as_u128())
    }
}

impl PartialOrd for TableId {
    fn partial_cmp(&self, other: &TableId) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A static or regular column within its table. Never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColumnId(pub u16);

/// Names one client request or one command, and so the cause of all that follows from it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub u32);

impl Ticket {
    /// The cause of what nodes do by themselves, such as gossip and compaction.
    pub const NONE: Ticket = Ticket(0);
}
