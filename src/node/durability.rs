//! When the store syncs, flushes and compacts, and when a write may be acknowledged.
//!
//! Timers run only while there is something to do, so an idle node costs nothing here.

use super::{Config, Context, Message, Node, NodeEvent, Timer};
use crate::model::{NodeId, Span, Ticket};
use crate::storage::SyncMode;

const MARKER_INTERVAL: Span = Span::millis(100);
const FSYNC_COST: Span = Span(800);

#[derive(Clone, Debug, Default)]
pub(super) struct Durability {
    marking: bool,
    syncing: bool,
    working: bool,
    /// Acknowledgements that wait for the group's sync.
    held: Vec<(NodeId, Message, Ticket)>,
}

impl Config {
    /// How far back a killed process or a power cut may lose acknowledged writes, if it can lose any.
    pub fn unsynced_window(&self, power_cut: bool) -> Option<Span> {
        (self.store.commitlog_sync == SyncMode::Periodic).then_some(if power_cut {
            self.commitlog_sync_period
        } else {
            MARKER_INTERVAL
        })
    }
}

impl Node {
    /// Reports what the store did and schedules what it now needs. Call it after every change to the store.
    pub(super) fn tend_store(&mut self, ctx: &mut Context) {
        self.store.events().for_each(|event| ctx.record(NodeEvent::Storage(event)));
        let uptime = ctx.now.protocol - self.started;
        let mut arm = |armed: &mut bool, needed: bool, timer: Timer, period: Span| {
            if needed && !std::mem::replace(armed, true) {
                ctx.host.set_timer(timer, Span(period.0 - uptime.0 % period.0));
            }
        };
        let group = self.config.store.commitlog_sync == SyncMode::Group;
        let period = if group { self.config.commitlog_sync_group_window } else { self.config.commitlog_sync_period };
        arm(&mut self.durability.marking, self.store.needs_mark(), Timer::Mark, MARKER_INTERVAL);
        arm(&mut self.durability.syncing, self.store.needs_sync(), Timer::Sync, period);
        arm(&mut self.durability.working, self.store.is_busy(), Timer::Work, Span(1));
    }

    pub(super) fn wake_store(&mut self, timer: Timer, ctx: &mut Context) {
        match timer {
            Timer::Mark => {
                self.durability.marking = false;
                self.store.mark();
            }
            Timer::Sync => {
                self.durability.syncing = false;
                self.store.sync();
                for (to, message, cause) in self.durability.held.drain(..) {
                    ctx.host.send(to, message, FSYNC_COST, cause);
                }
            }
            _ => {
                self.durability.working = self.store.is_busy();
                if self.durability.working {
                    ctx.host.set_timer(Timer::Work, self.store.work(ctx.now.wall.second()).max(Span(1)));
                }
            }
        }
        self.tend_store(ctx);
    }

    /// Sends the acknowledgement of a write that took `cost`, as soon as the sync mode allows.
    pub(super) fn acknowledge(&mut self, to: NodeId, message: Message, mut cost: Span, ctx: &mut Context) {
        match self.config.store.commitlog_sync {
            SyncMode::Group if self.store.needs_sync() => return self.durability.held.push((to, message, ctx.cause)),
            SyncMode::Batch => {
                self.store.sync();
                cost += FSYNC_COST;
            }
            _ => {}
        }
        ctx.host.send(to, message, cost, ctx.cause);
    }
}
