//! Files on their way in and out: Ringside's own, those that the visitor picks, and downloads.

use super::caption::Caption;
use super::intent::Intent;
use super::player::Player;
use super::words::clipped;
use crate::cql::StringLiteral;
use crate::session::{Output, Recording};
use crate::shell::{MAX_FILE_BYTES, NamedText, Script};
use crate::sim::literal;

/// A file that the visitor picked or dropped.
#[derive(Clone, Debug, PartialEq)]
pub struct Picked {
    pub name: String,
    /// `None` if it is too large, or the browser could not read it.
    pub bytes: Option<Vec<u8>>,
}

impl Player {
    /// The names of the files in Ringside's folder that are wanted. Each comes back as [`Intent::Fetched`].
    pub fn take_wanted(&mut self) -> Vec<String> {
        std::mem::take(&mut self.wanted)
    }

    pub fn take_downloads(&mut self) -> Vec<NamedText> {
        std::mem::take(&mut self.downloads)
    }

    /// What COPY has just written is a download only if the visitor asked for it. Opening something must start none.
    pub(super) fn offer_written(&mut self, outputs: &[Output]) {
        let written = self.files.take_written();
        let is_unbidden = |output: &Output| {
            matches!(output, Output::Finished(_, record) if Script::first_word_of(&record.input).eq_ignore_ascii_case("copy"))
                && !self.jobs.iter().any(|job| job.id == output.job() && job.bidden)
        };
        if !written.is_empty() && !outputs.iter().any(is_unbidden) {
            self.downloads.extend(written);
        }
    }

    /// Its name and text, unless an alert says why it has none.
    pub(super) fn read(&mut self, Picked { name, bytes }: Picked) -> Option<(String, String)> {
        let shown = clipped(&name, 40);
        self.warn(&match bytes.map(String::from_utf8) {
            Some(Ok(text)) if !text.contains('\0') => return Some((name, text)),
            Some(_) => t!("{shown} is not UTF-8 text. Save it as UTF-8, and open it again.", shown),
            None => {
                t!("{shown} could not be read. It must be a file of at most {n} MiB.", shown, n = MAX_FILE_BYTES >> 20)
            }
        });
        None
    }

    /// Puts a file within reach of SOURCE and COPY, or opens it if it is a saved run.
    pub(super) fn accept_file(&mut self, file: Picked) {
        let Some((name, text)) = self.read(file) else { return };
        if Recording::is_one(&text) {
            return self.open_file(text);
        }
        self.files.add(&name, &text);
        let (path, shown) = (StringLiteral(&name), clipped(&name, 40));
        let command = match &self.focus.table {
            Some(table) if name.to_lowercase().ends_with(".csv") => {
                format!("COPY {} FROM {path};", literal::name_of(table))
            }
            _ => format!("SOURCE {path}"),
        };
        let text =
            t!("{shown} is ready, and stays in this browser. Use it with: {text}", shown, text = clipped(&command, 80));
        self.say(Caption::offering(text, t!("Run that"), Intent::Type(command)));
    }
}
