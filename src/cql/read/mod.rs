//! SELECT.

mod filter;
mod index;
mod plan;
mod select;
mod shape;
mod view;

pub use filter::holds;
pub use select::Select;
pub use view::{RowView, cell_value};
