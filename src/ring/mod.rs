//! Who holds what: partitioners, the token map, replication strategies and token allocation.
