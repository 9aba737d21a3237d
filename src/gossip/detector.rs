//! The phi accrual failure detector: silence, measured in mean heartbeat intervals.

use crate::model::{Span, Time};

/// Longer intervals are not recorded, and the first arrival counts as one of these.
const MAX_INTERVAL: Span = Span::seconds(2);
const BLOCKS: usize = 20;
const BLOCK_INTERVALS: u32 = 50;
const WINDOW: u32 = BLOCKS as u32 * BLOCK_INTERVALS;

/// The last 1,000 intervals between one peer's heartbeats.
///
/// Phi needs only their mean, so they are kept as sums of 50 and the oldest sum leaves in equal parts. That is 112
/// bytes a peer instead of 8 kB, which is what makes a snapshot of 200 nodes affordable.
#[derive(Clone, Copy, Debug, Default)]
pub struct ArrivalWindow {
    last: Time,
    /// Intervals ever recorded.
    recorded: u32,
    /// Microseconds in all of `blocks`, and in the block being filled.
    sealed: u32,
    open: u32,
    blocks: [u32; BLOCKS],
}

impl ArrivalWindow {
    pub fn arrive(&mut self, now: Time) {
        let interval = if self.recorded == 0 { MAX_INTERVAL } else { now - self.last };
        self.last = now;
        if interval > MAX_INTERVAL {
            return;
        }
        self.open += interval.0 as u32;
        if self.recorded % BLOCK_INTERVALS == BLOCK_INTERVALS - 1 {
            let oldest = self.oldest();
            self.sealed = self.sealed - self.blocks[oldest] + self.open;
            self.blocks[oldest] = std::mem::take(&mut self.open);
        }
        self.recorded += 1;
    }

    fn oldest(&self) -> usize {
        (self.recorded / BLOCK_INTERVALS) as usize % BLOCKS
    }

    pub fn last_arrival(&self) -> Option<Time> {
        (self.recorded > 0).then_some(self.last)
    }

    /// The mean interval in microseconds.
    pub fn mean(&self) -> f64 {
        let gone = self.blocks[self.oldest()] / BLOCK_INTERVALS * (self.recorded % BLOCK_INTERVALS);
        f64::from(self.sealed - gone + self.open) / f64::from(self.recorded.clamp(1, WINDOW))
    }

    /// Zero until the first arrival.
    pub fn phi(&self, now: Time) -> f64 {
        self.last_arrival().map_or(0.0, |last| (now - last).0 as f64 / (self.mean() * std::f64::consts::LN_10))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Random;

    fn steady(beats: i64) -> (ArrivalWindow, Time) {
        let mut window = ArrivalWindow::default();
        (0..=beats).for_each(|beat| window.arrive(Time(beat * 1_000_000)));
        (window, Time(beats * 1_000_000))
    }

    #[test]
    fn phi_passes_eight_after_18_42_means() {
        let (window, last) = steady(2000);
        assert!(window.phi(last + Span::millis(18_420)) < 8.0);
        assert!(window.phi(last + Span::millis(18_421)) > 8.0);
    }

    #[test]
    fn a_long_silence_restarts_the_clock_but_leaves_the_mean() {
        let (mut window, last) = steady(10);
        let mean = window.mean();
        assert_eq!(mean, 12e6 / 11.0);
        window.arrive(last + Span::seconds(60));
        assert_eq!((window.mean(), window.phi(last + Span::seconds(60))), (mean, 0.0));
    }

    #[test]
    fn block_sums_stay_within_one_percent_of_the_exact_window() {
        let mut random = Random::new(1, "test", 0);
        let (mut window, mut now) = steady(0);
        let mut exact = vec![2_000_000];
        for _ in 0..5000 {
            exact.push(i64::from(random.below(2_000_000)));
            now = now + Span(exact[exact.len() - 1]);
            window.arrive(now);
            let recent = &exact[exact.len().saturating_sub(1000)..];
            let mean = recent.iter().sum::<i64>() as f64 / recent.len() as f64;
            assert!((window.mean() / mean - 1.0).abs() < 0.01, "{} against {mean}", window.mean());
        }
    }
}
