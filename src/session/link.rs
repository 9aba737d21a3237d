//! A recording in the fragment of an address, which a browser sends to no server: `#run=`, then zlib in base64url.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::TINFLStatus;

use crate::model::{Error, Result};

const KEY: &str = "run=";
/// Longer addresses do not get through mail and chat programs.
pub const MAX_LINK_BYTES: usize = 64_000;
const MAX_EXPANDED_BYTES: usize = 4 << 20;

/// Without the `#`.
pub fn fragment_of(recording: &str) -> Result<String> {
    let fits = recording.len() <= MAX_EXPANDED_BYTES;
    let packed = fits.then(|| miniz_oxide::deflate::compress_to_vec_zlib(recording.as_bytes(), 9));
    let fragment = packed.map(|packed| format!("{KEY}{}", URL_SAFE_NO_PAD.encode(packed)));
    let too_long =
        || Error::limit(format!("A link holds at most {MAX_LINK_BYTES} characters, and this run needs more."));
    fragment.filter(|fragment| fragment.len() <= MAX_LINK_BYTES).ok_or_else(too_long)
}

/// The recording's text, or `None` if the fragment does not mean to hold one.
pub fn recording_in(fragment: &str) -> Option<Result<String>> {
    let packed = fragment.trim_start_matches('#').split('&').find_map(|part| part.strip_prefix(KEY))?;
    Some(unpack(packed))
}

fn unpack(packed: &str) -> Result<String> {
    let damaged = || Error::usage("This link is cut off or damaged. Ask for it again, or for the run as a file.");
    if packed.len() > 2 * MAX_LINK_BYTES {
        return Err(Error::limit(format!("A link holds at most {MAX_LINK_BYTES} characters.")));
    }
    // A mail program breaks a long link into lines, and the sentence that it stands in ends with punctuation.
    let joined: String =
        ["%20", "%0D", "%0A"].iter().fold(packed.split_whitespace().collect(), |all, gap| all.replace(gap, ""));
    let digits = joined.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)).next().unwrap_or_default();
    let bytes = URL_SAFE_NO_PAD.decode(digits).map_err(|_| damaged())?;
    match miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&bytes, MAX_EXPANDED_BYTES) {
        Ok(text) => String::from_utf8(text).map_err(|_| damaged()),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => {
            Err(Error::limit(format!("A link expands to at most {} MiB.", MAX_EXPANDED_BYTES >> 20)))
        }
        Err(_) => Err(damaged()),
    }
}
