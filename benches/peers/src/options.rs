//! The command line.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

const USAGE: &str = "usage: sprag-peers [FILTER] [--json FILE] [--backend cpu|gpu] \
                     [--size small|standard|large] [--no-peers] [--without PEER]...";

pub struct Options {
    /// A substring of the names of the cases to run.
    pub filter: String,
    pub json: Option<PathBuf>,
    pub backends: Vec<Backend>,
    pub sizes: Vec<Size>,
    /// Whether anything runs beside sprag and the copy.
    pub peers: bool,
    /// Peers to leave out.
    pub without: Vec<String>,
}

impl Options {
    pub fn parse(mut args: impl Iterator<Item = String>) -> Result<Self> {
        let mut options = Self {
            filter: String::new(),
            json: None,
            backends: Backend::ALL.to_vec(),
            sizes: vec![Size::Small, Size::Standard],
            peers: true,
            without: Vec::new(),
        };
        while let Some(arg) = args.next() {
            let mut value = || args.next().context(USAGE);
            match arg.as_str() {
                "--json" => options.json = Some(value()?.into()),
                "--backend" => options.backends = only(&value()?, &Backend::ALL, Backend::name)?,
                "--size" => options.sizes = only(&value()?, &Size::ALL, Size::name)?,
                "--without" => options.without.push(value()?),
                "--no-peers" => options.peers = false,
                _ if !arg.starts_with('-') && options.filter.is_empty() => options.filter = arg,
                _ => bail!(USAGE),
            }
        }
        Ok(options)
    }
}

/// A list of the one choice that `word` names.
fn only<T: Copy>(word: &str, choices: &[T], name: fn(T) -> &'static str) -> Result<Vec<T>> {
    let choice = choices.iter().find(|&&choice| name(choice) == word);
    Ok(vec![*choice.context(USAGE)?])
}

#[derive(Clone, Copy)]
pub enum Backend {
    Gpu,
    Cpu,
}

impl Backend {
    const ALL: [Self; 2] = [Self::Gpu, Self::Cpu];

    pub fn name(self) -> &'static str {
        match self {
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
        }
    }
}

#[derive(Clone, Copy)]
pub enum Size {
    /// Shows the fixed cost of a call.
    Small,
    Standard,
    /// For a card whose cache would hold the standard size.
    Large,
}

impl Size {
    const ALL: [Self; 3] = [Self::Small, Self::Standard, Self::Large];

    pub fn name(self) -> &'static str {
        match self {
            Self::Small => "small",
            Self::Standard => "standard",
            Self::Large => "large",
        }
    }

    /// The number of items in a case that has `standard` of them at the standard size.
    pub fn items(self, standard: usize) -> usize {
        match self {
            Self::Small => 1 << 12,
            Self::Standard => standard,
            Self::Large => 8 * standard,
        }
    }
}
