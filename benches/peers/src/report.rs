//! The table on standard output and the JSON file: a row per case, size, backend and peer.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::cases::Case;
use crate::options::Size;
use crate::race::{Field, Outcome};
use crate::work::Work;

pub struct Report {
    json: Option<PathBuf>,
    rows: Vec<Value>,
}

impl Report {
    pub fn new(json: Option<PathBuf>) -> Result<Self> {
        let report = Self { json, rows: Vec::new() };
        report.save()?;
        print(["case", "size", "backend", "ms", "peer", "peer ms", "peer/ours"]);
        Ok(report)
    }

    pub fn add(
        &mut self,
        case: &Case,
        size: Size,
        work: &Work,
        field: &Field,
        outcome: &Outcome,
    ) -> Result<()> {
        let (items, backend) = (work.items(), field.backend.name());
        for &(peer, peer_ms) in &outcome.peers {
            let ratio = peer_ms.zip(outcome.ms).map(|(peer, ours)| peer / ours);
            print([
                case.name,
                &items.to_string(),
                backend,
                &figure(outcome.ms),
                peer,
                &figure(peer_ms),
                &figure(ratio),
            ]);
            self.rows.push(json!({
                "case": case.name,
                "size": items,
                "size_name": size.name(),
                "backend": backend,
                "adapter": field.ours.adapter(),
                "ms": outcome.ms,
                "peer": peer,
                "peer_ms": peer_ms,
            }));
        }
        // Saved as it grows, so that a driver's crash does not take the finished cases with it.
        self.save()
    }

    fn save(&self) -> Result<()> {
        let Some(path) = &self.json else {
            return Ok(());
        };
        std::fs::write(path, serde_json::to_string_pretty(&self.rows)? + "\n")
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

fn print([case, size, backend, ms, peer, peer_ms, ratio]: [&str; 7]) {
    println!("{case:<24} {size:>9} {backend:<7} {ms:>9}  {peer:<18} {peer_ms:>9} {ratio:>9}");
}

/// Three significant digits, or a dash for a failure.
fn figure(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| {
        let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
        format!("{value:.decimals$}")
    })
}
