//! One node's storage engine, on the real bytes of a simulated disk.
