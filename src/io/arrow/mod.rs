//! Apache Arrow.
