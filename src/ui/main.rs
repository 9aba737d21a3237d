//! The wasm binary. The loader constructs a `Cluster`, so there is nothing to do on starting.

// Naming it links it, and its exports with it.
#[cfg(target_arch = "wasm32")]
pub use ringside::ui::Cluster;

fn main() {}
