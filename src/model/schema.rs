//! Keyspaces, tables and user types, as one node believes them to be.
//!
//! A schema is an immutable value. Nodes exchange it whole and merge it: the later definition of a name wins, and a
//! drop is remembered. Cassandra merges column by column, where the unit here is the table.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use uuid::Uuid;

use super::{Keyspace, Table, TableId, Timestamp, UserType};

#[derive(Clone, Debug, Default)]
pub struct Schema {
    /// Sorted by name, and shared with the schemas that this one came from.
    entries: Vec<Rc<Entry>>,
    /// What `entries` define, sorted by name, without the contents of dropped keyspaces.
    keyspaces: Vec<Rc<Keyspace>>,
    tables: Vec<Rc<Table>>,
    types: Vec<Rc<UserType>>,
    tables_by_id: Vec<Rc<Table>>,
    digest: [u8; 16],
}

#[derive(Clone, Debug, Hash)]
pub enum Definition {
    Keyspace(Rc<Keyspace>),
    Table(Rc<Table>),
    Type(Rc<UserType>),
}

/// One step of a schema change.
#[derive(Clone, Debug)]
pub enum Edit {
    Put(Definition),
    Drop(Definition),
}

/// The keyspace, the kind of definition and its own name.
type Name = (Rc<str>, u8, Rc<str>);

#[derive(Debug)]
struct Entry {
    name: Name,
    /// How often the name has been created again after a drop.
    revivals: u32,
    timestamp: Timestamp,
    /// Of the name, time and definition. Also breaks ties between equal timestamps.
    digest: [u8; 16],
    definition: Option<Definition>,
}

impl Entry {
    /// A drop beats any change to what it dropped, which would otherwise bring a table back without its data.
    fn yields_to(&self, other: &Entry) -> bool {
        let rank = |entry: &Entry| (entry.revivals, entry.definition.is_none(), entry.timestamp, entry.digest);
        rank(self) < rank(other)
    }
}

/// Puts an entry in its place, unless a later one of that name is there.
fn enter(entries: &mut Vec<Rc<Entry>>, entry: Rc<Entry>) {
    match entries.binary_search_by(|known| known.name.cmp(&entry.name)) {
        Ok(at) if entries[at].yields_to(&entry) => entries[at] = entry,
        Ok(_) => {}
        Err(at) => entries.insert(at, entry),
    }
}

impl Definition {
    fn name(&self) -> Name {
        match self {
            Self::Keyspace(keyspace) => (keyspace.name.clone(), 0, keyspace.name.clone()),
            Self::Table(table) => (table.keyspace.clone(), 1, table.name.clone()),
            Self::Type(user) => (user.keyspace.clone(), 2, user.name.clone()),
        }
    }
}

impl Schema {
    pub fn keyspace(&self, name: &str) -> Option<&Rc<Keyspace>> {
        self.keyspaces.binary_search_by(|known| (*known.name).cmp(name)).ok().map(|at| &self.keyspaces[at])
    }

    pub fn table(&self, keyspace: &str, name: &str) -> Option<&Rc<Table>> {
        let found = self.tables.binary_search_by(|known| (&*known.keyspace, &*known.name).cmp(&(keyspace, name)));
        found.ok().map(|at| &self.tables[at])
    }

    pub fn table_by_id(&self, id: TableId) -> Option<&Rc<Table>> {
        self.tables_by_id.binary_search_by_key(&id, |known| known.id).ok().map(|at| &self.tables_by_id[at])
    }

    pub fn user_type(&self, keyspace: &str, name: &str) -> Option<&Rc<UserType>> {
        self.types.iter().find(|known| *known.keyspace == *keyspace && *known.name == *name)
    }

    pub fn keyspaces(&self) -> std::slice::Iter<'_, Rc<Keyspace>> {
        self.keyspaces.iter()
    }

    pub fn tables(&self) -> std::slice::Iter<'_, Rc<Table>> {
        self.tables.iter()
    }

    pub fn user_types(&self) -> std::slice::Iter<'_, Rc<UserType>> {
        self.types.iter()
    }

    /// Equal for two schemas exactly when merging them would change neither.
    pub fn version(&self) -> Uuid {
        uuid::Builder::from_md5_bytes(self.digest).into_uuid()
    }

    /// This schema after some edits. Each supersedes what it replaces, even if the clock has gone back.
    pub fn edited(&self, edits: Vec<Edit>, now: Timestamp) -> Schema {
        let mut entries = self.entries.clone();
        for edit in edits {
            let (name, definition) = match edit {
                Edit::Put(definition) => (definition.name(), Some(definition)),
                Edit::Drop(definition) => (definition.name(), None),
            };
            let old = entries.binary_search_by(|known| known.name.cmp(&name)).ok().map(|at| &entries[at]);
            let timestamp = old.map_or(now, |old| now.max(Timestamp(old.timestamp.0 + 1)));
            let revivals = old.map_or(0, |old| old.revivals + u32::from(old.definition.is_none()));
            let digest = digest_of(&(&name, timestamp, &definition));
            enter(&mut entries, Rc::new(Entry { name, revivals, timestamp, digest, definition }));
        }
        Schema::from_entries(entries)
    }

    pub fn merge(&self, other: &Schema) -> Schema {
        let mut entries = self.entries.clone();
        other.entries.iter().for_each(|theirs| enter(&mut entries, theirs.clone()));
        Schema::from_entries(entries)
    }

    /// Merges another schema into a shared one, and tells whether that changed it. Mostly one of the two has all that
    /// the other has, and is then shared further.
    pub fn absorb(self: &mut Rc<Schema>, other: &Rc<Schema>) -> bool {
        let is_news = self.digest != other.digest && !self.includes(other);
        if is_news {
            *self = if other.includes(self) { other.clone() } else { Rc::new(self.merge(other)) };
        }
        is_news
    }

    fn includes(&self, other: &Schema) -> bool {
        let mut ours = self.entries.iter();
        other.entries.iter().all(|theirs| {
            let found = ours.find(|ours| Rc::ptr_eq(ours, theirs) || ours.name == theirs.name);
            found.is_some_and(|ours| Rc::ptr_eq(ours, theirs) || !ours.yields_to(theirs))
        })
    }

    fn from_entries(entries: Vec<Rc<Entry>>) -> Schema {
        let mut schema = Schema::default();
        let mut digest = md5::Context::new();
        for entry in &entries {
            digest.consume(entry.digest);
            let in_live_keyspace = schema.keyspaces.last().is_some_and(|last| last.name == entry.name.0);
            match &entry.definition {
                Some(Definition::Keyspace(keyspace)) => schema.keyspaces.push(keyspace.clone()),
                Some(Definition::Table(table)) if in_live_keyspace => {
                    let position = schema.tables_by_id.partition_point(|known| known.id < table.id);
                    schema.tables_by_id.insert(position, table.clone());
                    schema.tables.push(table.clone());
                }
                Some(Definition::Type(user)) if in_live_keyspace => schema.types.push(user.clone()),
                _ => {}
            }
        }
        if !entries.is_empty() {
            schema.digest = digest.finalize().0;
        }
        Schema { entries, ..schema }
    }
}

pub(super) fn digest_of(value: &impl Hash) -> [u8; 16] {
    let mut hasher = Md5(md5::Context::new());
    value.hash(&mut hasher);
    hasher.0.finalize().0
}

/// Hashes lengths and discriminants at one width, so that native and wasm agree.
struct Md5(md5::Context);

impl Hasher for Md5 {
    fn write(&mut self, bytes: &[u8]) {
        self.0.consume(bytes);
    }

    fn write_usize(&mut self, value: usize) {
        self.write_u32(value as u32);
    }

    fn finish(&self) -> u64 {
        u128::from_le_bytes(self.0.clone().finalize().0) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Replication;

    fn keyspace(name: &str, factor: u16) -> Definition {
        let replication = Replication::Simple(factor);
        Definition::Keyspace(Rc::new(Keyspace { name: name.into(), replication, durable_writes: true }))
    }

    #[test]
    fn merging_commutes_and_remembers_drops() {
        let base =
            Schema::default().edited(vec![Edit::Put(keyspace("a", 1)), Edit::Put(keyspace("b", 1))], Timestamp(5));
        // Both edits come from clocks that are behind.
        let left = base.edited(vec![Edit::Drop(keyspace("a", 1)), Edit::Put(keyspace("b", 2))], Timestamp(1));
        let right = base.edited(vec![Edit::Put(keyspace("b", 3))], Timestamp(1));
        let merged = left.merge(&right);
        assert_eq!(merged.version(), right.merge(&left).version());
        assert_eq!(merged.version(), merged.merge(&base).version());
        assert_ne!(left.version(), right.version());
        assert!(merged.keyspace("a").is_none());
        assert_ne!(merged.keyspace("b").unwrap().replication, Replication::Simple(1));

        let [base, left, right] = [base, left, right].map(Rc::new);
        let mut shared = base.clone();
        assert!(shared.absorb(&left) && Rc::ptr_eq(&shared, &left) && !shared.absorb(&base));
        shared.absorb(&right);
        assert_eq!(shared.version(), merged.version());
    }
}
