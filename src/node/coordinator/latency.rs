//! A table's recent read latencies at this coordinator, from which `speculative_retry` takes its percentile.

use crate::model::{Span, SpeculativeRetry, Time};

/// Each bucket reaches 1.2 times as far as the last, from 50 µs to over 20 s.
const BUCKETS: usize = 72;
const HALF_LIFE: Span = Span::seconds(60);

const BOUNDS: [i64; BUCKETS] = {
    let mut bounds = [50; BUCKETS];
    let mut index = 1;
    while index < BUCKETS {
        bounds[index] = bounds[index - 1] * 6 / 5;
        index += 1;
    }
    bounds
};

#[derive(Clone, Debug)]
pub(in crate::node) struct ReadLatency {
    counts: [u32; BUCKETS],
    /// Counts as of the last refresh give the delay, so it is stale for up to one read timeout, as Cassandra's is.
    percentile: Option<Span>,
    refreshed: Time,
    decayed: Time,
}

impl ReadLatency {
    pub fn new(now: Time) -> ReadLatency {
        ReadLatency { counts: [0; BUCKETS], percentile: None, refreshed: now, decayed: now }
    }

    pub fn record(&mut self, latency: Span) {
        self.counts[BOUNDS.partition_point(|&bound| bound < latency.0).min(BUCKETS - 1)] += 1;
    }

    /// How long to wait before asking one more replica. Until a latency is known, half the read timeout.
    pub fn speculation_delay(&mut self, policy: SpeculativeRetry, now: Time, read_timeout: Span) -> Option<Span> {
        let mut percentile = |percent| self.percentile(percent, now, read_timeout).unwrap_or(Span(read_timeout.0 / 2));
        match policy {
            SpeculativeRetry::Never => None,
            SpeculativeRetry::Always => Some(Span::ZERO),
            SpeculativeRetry::Fixed(delay) => Some(delay),
            SpeculativeRetry::Percentile(percent) => Some(percentile(percent)),
            SpeculativeRetry::Min(percent, delay) => Some(percentile(percent).min(delay)),
            SpeculativeRetry::Max(percent, delay) => Some(percentile(percent).max(delay)),
        }
    }

    fn percentile(&mut self, percent: f64, now: Time, refresh_interval: Span) -> Option<Span> {
        if now - self.refreshed >= refresh_interval {
            self.refreshed = now;
            let mut wanted = self.counts.iter().map(|&count| f64::from(count)).sum::<f64>() * percent / 100.0;
            let reaches = |&count: &u32| {
                wanted -= f64::from(count);
                count > 0 && wanted <= 0.0
            };
            self.percentile =
                self.counts.iter().position(reaches).map(|bucket| Span(BOUNDS[bucket])).or(self.percentile);
            if now - self.decayed >= HALF_LIFE {
                self.decayed = now;
                self.counts.iter_mut().for_each(|count| *count /= 2);
            }
        }
        self.percentile
    }
}
