//! Judges a run from outside, by what clients asked and were told.
//!
//! An anomaly is a stale read, a lost or resurrected write, or conditional statements that fit no single order. Each
//! comes with its [`Cause`]: something that Cassandra allows, which is a lesson, or nothing at all, which is a bug in
//! this engine. The rule that makes a read see a write is worked out here from the consistency levels alone, and shares
//! no code with the coordinator.

/// Marks a sentence that the page translates, and gives its [`cause::Wording`], or with `@` only its text.
macro_rules! wording {
    (@ $text:literal) => { $text };
    ($text:literal $(, $name:ident)*) => { ($text, vec![$((stringify!($name), $name.to_string())),*]) };
}

mod calls;
mod cause;
mod history;
mod lineage;
mod linearizable;
mod visible;
mod writes;

use std::fmt;
use std::rc::Rc;

pub use cause::Cause;
pub use history::History;
pub use lineage::{Influence, Write, lineage};

use crate::model::{Ticket, Time};
use crate::sim::World;
use calls::{Call, Timeline};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A read missed a write that had been acknowledged before it began.
    StaleRead,
    /// An acknowledged write had no effect, or is on no machine any more.
    LostWrite,
    /// A read returned what had been deleted more than gc_grace before.
    Resurrected,
    NotLinearizable,
}

/// A statement that an anomaly is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub ticket: Ticket,
    /// When it began, on the protocol clock.
    pub time: Time,
    pub text: Rc<str>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Anomaly {
    pub kind: Kind,
    /// The read that went wrong, the write that was lost, or the statement that fits no order.
    pub subject: Mention,
    /// The write that the read missed, or that the lost write lost to.
    pub other: Option<Mention>,
    pub cause: Cause,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub statements: usize,
    /// In order of time.
    pub anomalies: Vec<Anomaly>,
    /// The history had outgrown its limit, so only its end was judged, and not for linearizability.
    pub partial: bool,
    /// Partitions whose conditional statements were too tangled to search in full.
    pub undecided: usize,
}

impl Report {
    pub fn of(history: &History, world: &World) -> Report {
        let timeline = Timeline::of(history);
        let mut report = Report { statements: timeline.calls.len(), partial: timeline.partial, ..Report::default() };
        report.anomalies = writes::judge(&timeline, world);
        if !timeline.partial {
            linearizable::judge(&timeline, &mut report);
        }
        report.anomalies.sort_by_key(|anomaly| anomaly.subject.time);
        report
    }

    /// The anomalies that nothing in Cassandra's rules accounts for.
    pub fn broken(&self) -> impl Iterator<Item = &Anomaly> {
        self.anomalies.iter().filter(|anomaly| anomaly.cause == Cause::Broken)
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::StaleRead => "stale read",
            Kind::LostWrite => "lost write",
            Kind::Resurrected => "resurrected row",
            Kind::NotLinearizable => "not linearizable",
        }
    }
}

impl Call {
    fn mention(&self) -> Mention {
        Mention { ticket: self.ticket, time: self.start, text: self.text.clone() }
    }
}

impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} (at {:.3} s)", self.text, self.time.0 as f64 / 1e6)
    }
}

impl fmt::Display for Anomaly {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}: {}", self.kind.name(), self.subject)?;
        if let Some(other) = &self.other {
            writeln!(f, "  {} {other}", if self.kind == Kind::LostWrite { "lost to" } else { "missed" })?;
        }
        write!(f, "  {}: {}", if self.cause == Cause::Broken { "BROKEN" } else { "allowed" }, self.cause)
    }
}

/// The report names this many anomalies, the broken guarantees first.
const LISTED: usize = 10;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (found, broken) = (self.anomalies.len(), self.broken().count());
        write!(f, "Checked {}{} statements: ", if self.partial { "the last " } else { "" }, self.statements)?;
        match found {
            0 => write!(f, "no anomalies.")?,
            1 if broken == 0 => write!(f, "1 anomaly, which Cassandra allows.")?,
            _ if broken == 0 => write!(f, "{found} anomalies, all of which Cassandra allows.")?,
            _ => write!(f, "{broken} of {found} anomalies break Cassandra's guarantees.")?,
        }
        let allowed = self.anomalies.iter().filter(|anomaly| anomaly.cause != Cause::Broken);
        self.broken().chain(allowed).take(LISTED).try_for_each(|anomaly| write!(f, "\n{anomaly}"))?;
        if found > LISTED {
            write!(f, "\nand {} more.", found - LISTED)?;
        }
        if self.undecided > 0 {
            write!(f, "\nThe conditional statements of {} partitions were too tangled to judge.", self.undecided)?;
        }
        Ok(())
    }
}
