//! Keywords, and the quoting that keeps a name or a string from being read as one.

use std::fmt;

/// Whether a lower-case word can be a name only in quotes.
#[rustfmt::skip]
pub fn is_reserved(word: &str) -> bool {
    matches!(word,
        "add" | "allow" | "alter" | "and" | "apply" | "asc" | "authorize" | "batch" | "begin" | "by" | "columnfamily"
        | "create" | "delete" | "desc" | "describe" | "drop" | "entries" | "execute" | "from" | "full" | "grant" | "if"
        | "in" | "index" | "infinity" | "insert" | "into" | "is" | "keyspace" | "limit" | "materialized" | "modify"
        | "nan" | "norecursive" | "not" | "null" | "of" | "on" | "or" | "order" | "primary" | "rename" | "revoke"
        | "schema" | "select" | "set" | "table" | "to" | "token" | "truncate" | "unlogged" | "update" | "use" | "using"
        | "view" | "where" | "with" | "true" | "false")
}

const UNRESERVED: &str = "as cast clustering contains counter custom distinct exists filtering frozen group json key \
    keys keyspaces like list map options partition per static tables timestamp ttl tuple type types values vector \
    writetime";

/// Whether a word, in any case, means something in CQL. Serves highlighting.
pub fn is_keyword(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    is_reserved(&word)
        || UNRESERVED.split(' ').any(|known| known == word)
        || crate::model::Type::native(&word).is_some()
}

/// Prints a name, in double quotes if it needs them.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let plain = self.0.starts_with(|c: char| c.is_ascii_lowercase())
            && self.0.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        if plain && !is_reserved(self.0) {
            f.write_str(self.0)
        } else {
            write!(f, "\"{}\"", self.0.replace('"', "\"\""))
        }
    }
}

/// Prints text as a CQL string.
pub struct StringLiteral<'a>(pub &'a str);

impl fmt::Display for StringLiteral<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "'{}'", self.0.replace('\'', "''"))
    }
}
