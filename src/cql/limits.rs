//! How much one statement may ask for, where Cassandra has no refusal of its own. `docs/script.md` lists these.

use crate::model::{Error, Result};

/// A number, with the words before and after it in the refusal. One in MiB is checked against bytes.
pub struct Limit(pub &'static str, pub usize, pub &'static str);

/// Cassandra's largest mutation, too.
pub const STATEMENT: Limit = Limit("A statement may have", 16 << 20, "MiB");
pub const TOKENS: Limit = Limit("A statement may have", 500_000, "words, values and signs");
/// Bounds every recursion over terms and types.
pub const NESTING: Limit = Limit("Terms and types may nest", 64, "deep");
pub const NAME: Limit = Limit("A name may have", 1_000, "bytes");
/// Big-number arithmetic is quadratic.
pub const DIGITS: Limit = Limit("A number may have", 10_000, "digits");
/// IN on several columns multiplies.
pub const COMBINATIONS: Limit = Limit("IN may select", 100_000, "keys or rows");
/// Each may look through a whole collection.
pub const RELATIONS: Limit = Limit("WHERE or IF may have", 2_000, "relations");
pub const BATCH: Limit = Limit("A batch may have", 10_000, "statements");
pub const ROWS: Limit = Limit("A result may have", 1_000_000, "rows");
pub const RESULT: Limit = Limit("A result may have", 128 << 20, "MiB");
/// Columns are found by a linear search.
pub const COLUMNS: Limit = Limit("A table may have", 2_000, "columns, counting dropped ones");
/// User types can double in size with each level.
pub const TYPE_PARTS: Limit = Limit("A type may have", 500, "parts, counting those of the types within it");
/// JSON quotes a key once more at each level, which doubles its backslashes.
pub const KEY_NESTING: Limit = Limit("Maps may nest", 4, "deep in the keys of maps");
/// Every change copies the schema.
pub const DEFINITIONS: Limit = Limit("A schema may have", 1_000, "keyspaces, tables and types");
pub const SCHEMA_COLUMNS: Limit = Limit("A schema may have", 100_000, "columns");
const WORK: Limit = Limit("A statement may compute and write", 64 << 20, "MiB");

/// What a value and a written cell take in memory, beyond their bytes.
pub const VALUE_OVERHEAD: usize = 16;
pub const CELL_OVERHEAD: usize = 128;

impl Limit {
    pub const fn most(&self) -> usize {
        self.1
    }

    pub fn check(&self, count: usize) -> Result<()> {
        if count > self.1 { Err(self.exceeded()) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    pub fn exceeded(&self) -> Error {
        let Limit(before, most, after) = *self;
        Error::limit(format!("{before} at most {} {after}.", if after == "MiB" { most >> 20 } else { most }))
    }
}

/// The bytes that a statement has made so far. Functions and IN multiply, so its length does not bound them.
#[derive(Clone, Debug, Default)]
pub struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.0 = self.0.saturating_add(bytes);
        WORK.check(self.0)
    }
}
