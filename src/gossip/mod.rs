//! The gossip layer.
