//! The parts of the `ringside` binary that read documents. None of this is in the library, or in the wasm.

mod check;
mod html;
mod markdown;

use std::io;
use std::path::Path;

pub use check::Check;

/// A file's text, or standard input's for `-`.
pub fn read(file: &Path) -> io::Result<String> {
    let text = if file == Path::new("-") { io::read_to_string(io::stdin()) } else { std::fs::read_to_string(file) };
    text.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", file.display())))
}
