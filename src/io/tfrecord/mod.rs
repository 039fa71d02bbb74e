//! TFRecord.
