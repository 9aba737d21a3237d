//! CQL: text to statement to plan, and the shaping of results.
