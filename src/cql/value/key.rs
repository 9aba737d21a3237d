//! Partition keys and clustering keys: made from their components, and taken apart again.

use smallvec::SmallVec;

use super::{Order, fixed};
use crate::cql::ensure;
use crate::model::{Bytes, Column, Result, Sorted};

pub type Components = SmallVec<[Bytes; 3]>;

const MAX_KEY_BYTES: usize = u16::MAX as usize;

/// Each component after its length and before `end`.
fn join(components: &[Bytes], end: &[u8]) -> Result<Bytes> {
    let mut joined = SmallVec::<[u8; 64]>::new();
    for component in components {
        check_length(component.len())?;
        joined.extend_from_slice(&(component.len() as u16).to_be_bytes());
        joined.extend_from_slice(component);
        joined.extend_from_slice(end);
    }
    Ok(Bytes::new(&joined))
}

fn split(joined: &Bytes, gap: usize) -> Components {
    let mut components = Components::new();
    let mut start = 2;
    while start <= joined.len() {
        let end = joined.len().min(start + usize::from(u16::from_be_bytes(fixed(&joined[start - 2..]))));
        components.push(joined.slice(start..end));
        start = end + gap + 2;
    }
    components
}

fn check_length(length: usize) -> Result<()> {
    ensure!(length <= MAX_KEY_BYTES, "Key length of {length} is longer than maximum of {MAX_KEY_BYTES}");
    Ok(())
}

/// The bytes that are hashed to a token. Several components are joined as Cassandra's CompositeType joins them.
pub fn key_bytes(components: &[Bytes]) -> Result<Bytes> {
    let key = if let [only] = components { only.clone() } else { join(components, &[0])? };
    check_length(key.len()).map(|()| key)
}

pub fn key_components(columns: &[Column], key: &Bytes) -> Components {
    if columns.len() == 1 { Components::from_elem(key.clone(), 1) } else { split(key, 1) }
}

/// A clustering key, or a prefix of one.
pub fn clustering(columns: &[Column], components: &[Bytes]) -> Result<Sorted> {
    let mut order = Order::default();
    for (column, component) in columns.iter().zip(components) {
        order.push(&column.ty, Some(component), column.descending);
    }
    Ok(Sorted { order: order.finish(), values: join(components, &[])? })
}

pub fn clustering_components(clustering: &Sorted) -> Components {
    split(&clustering.values, 0)
}
