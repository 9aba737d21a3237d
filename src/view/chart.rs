//! A small chart over the recent past, with everything placed from 0 to 1.

use super::words::duration;
use crate::model::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    pub title: String,
    /// What the left edge stands for. The right one is now.
    pub since: String,
    /// Heights, and what they stand for.
    pub ticks: Vec<(f32, String)>,
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub class: &'static str,
    /// For the legend, which leaves out the unnamed.
    pub name: &'static str,
    /// Unbroken lines, each from left to right.
    pub strokes: Vec<Vec<(f32, f32)>>,
}

impl Chart {
    pub fn over(window: Span, title: impl Into<String>) -> Chart {
        Chart { title: title.into(), since: t!("{time} ago", time = duration(window)), ..Chart::default() }
    }

    pub fn add(&mut self, class: &'static str, name: &'static str, strokes: Vec<Vec<(f32, f32)>>) {
        self.series.push(Series { class, name, strokes });
    }
}

/// Joins points into lines, but not across a gap in which nothing was measured.
pub fn strokes(points: &[(f32, f32)], gap: f32) -> Vec<Vec<(f32, f32)>> {
    points.chunk_by(|a, b| b.0 - a.0 <= gap).map(<[_]>::to_vec).collect()
}
