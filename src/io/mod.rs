//! Reading files onto a device.

pub mod matrix_market;
