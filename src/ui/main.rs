//! The wasm binary. The loader constructs a `Cluster`, so there is nothing to do on starting.

// Naming it links it, and its exports with it.
#[cfg(target_arch = "wasm32")]
pub use ringside::ui::Cluster;

#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {}
