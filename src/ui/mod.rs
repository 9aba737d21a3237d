//! The Yew components and the canvas. They show what `view` describes and pass back intents, and decide nothing.

mod app;
mod canvas;
mod charts;
mod console;
mod controls;
mod course;
mod dialog;
mod element;
mod figure;
mod inspector;
mod lab;
mod panels;
mod picker;
mod share;
mod sheet;
mod snippets;
mod stage;
mod storage;
#[cfg(test)]
mod tests;
mod what_if;
mod why;

pub use app::{App, AppProps, Services};
pub use canvas::{Layer, Theme};
pub use controls::Act;
pub use element::{Cluster, Host};
