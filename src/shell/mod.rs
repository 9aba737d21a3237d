//! The shell layer.
