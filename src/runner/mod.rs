//! The parts of the `ringside` binary that read documents and make text safe to print. None of this is in the library,
//! or in the wasm.

mod check;
mod html;
mod markdown;

use std::fs::File;
use std::io;
use std::path::Path;

pub use check::Check;
use ringside::shell::read_text;

/// A file's text, or standard input's for `-`.
pub fn read(file: &Path) -> io::Result<String> {
    let text = if file == Path::new("-") { read_text(io::stdin()) } else { File::open(file).and_then(read_text) };
    text.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", file.display())))
}

/// Text that cannot drive a terminal. Control characters are spelled as in JSON, so JSON keeps its meaning.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if c.is_control() && !matches!(c, '\n' | '\t') {
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}
