//! The bytes that stand for each entry of an enum.

use std::collections::HashMap;

use crate::nested::{Datum, Dictionary};

pub struct Names {
    names: Vec<Vec<u8>>,
    /// The first code that has each name.
    codes: HashMap<Vec<u8>, u32>,
}

impl Names {
    pub fn new(dictionary: &Dictionary) -> Self {
        let entries = dictionary.entries();
        let name = |code| match entries.datum(code) {
            Datum::Null => None,
            Datum::Text(text) => Some(text.into_bytes()),
            Datum::Bytes(bytes) => Some(bytes),
            _ => Some(entries.cell(code).to_string().into_bytes()),
        };
        let names: Vec<_> = (0..entries.len()).map(name).collect();
        // No text has this byte, so only a dictionary of bytes can make it longer.
        let mut null = vec![0xff];
        while names.iter().flatten().any(|name| *name == null) {
            null.push(0xff);
        }
        let names: Vec<_> =
            names.into_iter().map(|name| name.unwrap_or_else(|| null.clone())).collect();
        let codes = names.iter().cloned().zip(0..names.len() as u32).rev().collect();
        Self { names, codes }
    }

    pub fn name(&self, code: usize) -> &[u8] {
        &self.names[code]
    }

    pub fn code(&self, name: &[u8]) -> Option<u32> {
        self.codes.get(name).copied()
    }
}
