//! DATETIMEFORMAT: the numeric part of strftime. A general library for it would add much to the download.

use std::ops::Range;

use crate::model::{Error, Result};

/// A timestamp as cqlsh prints it. Each directive stands for a run of its characters.
const CANONICAL: &str = "1900-01-01 00:00:00.000000+0000";
const DIRECTIVES: [(char, Range<usize>); 9] = [
    ('Y', 0..4),
    ('y', 2..4),
    ('m', 5..7),
    ('d', 8..10),
    ('H', 11..13),
    ('M', 14..16),
    ('S', 17..19),
    ('f', 20..23),
    ('z', 26..31),
];

fn place(directive: char) -> Option<Range<usize>> {
    DIRECTIVES.into_iter().find(|(known, _)| *known == directive).map(|(_, place)| place)
}

/// The text before the first directive, then each directive with the text after it.
fn pieces(format: &str) -> (&str, impl Iterator<Item = (char, &str)>) {
    let mut pieces = format.split('%');
    (
        pieces.next().unwrap_or_default(),
        pieces.map(|piece| piece.chars()).map(|mut piece| (piece.next().unwrap_or('%'), piece.as_str())),
    )
}

pub fn checked(format: &str) -> Result<String> {
    let format = format.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S");
    let unknown = pieces(&format).1.find(|(directive, _)| place(*directive).is_none()).map(|(directive, _)| directive);
    match unknown {
        Some(directive) => Err(Error::not_simulated(format!(
            "%{directive} in DATETIMEFORMAT is not simulated. There are %Y %y %m %d %H %M %S %f %z %F and %T"
        ))),
        None => Ok(format),
    }
}

/// `printed` is as cqlsh prints it. A year that has no date stays the number it is.
pub fn write(format: &str, printed: &str) -> String {
    if printed.len() != CANONICAL.len() {
        return printed.into();
    }
    let (start, pieces) = pieces(format);
    let pieces = pieces.flat_map(|(directive, after)| [&printed[place(directive).unwrap_or_default()], after]);
    std::iter::once(start).chain(pieces).collect()
}

/// The same moment as CQL spells it, if the text has this format.
pub fn read(format: &str, text: &str) -> Option<String> {
    let mut canonical = CANONICAL.to_string();
    let (start, pieces) = pieces(format);
    let mut rest = text.strip_prefix(start)?;
    for (directive, after) in pieces {
        let place = place(directive)?;
        let most = if directive == 'f' { 9 } else { place.len() };
        let length = match directive {
            'z' => rest.bytes().take(6).take_while(|byte| b"+-:Z0123456789".contains(byte)).count(),
            _ => rest.bytes().take(most).take_while(u8::is_ascii_digit).count(),
        };
        let found = Some(&rest[..length]).filter(|found| !found.is_empty() && (directive != 'Y' || length == 4))?;
        let spelled = match directive {
            'z' => format!("{:0<5}", found.replace(':', "").replace('Z', "+")),
            'f' => format!("{found:0<3.3}"),
            _ => format!("{found:0>0$}", place.len()),
        };
        canonical.replace_range(place.clone(), spelled.get(..place.len())?);
        if directive == 'y' && spelled.as_str() < "69" {
            canonical.replace_range(0..2, "20");
        }
        rest = rest[length..].strip_prefix(after)?;
    }
    rest.is_empty().then_some(canonical)
}
