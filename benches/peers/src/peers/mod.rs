//! The peers of each backend. Each is used as its own documentation recommends, and keeps its
//! output and scratch memory between calls where its API allows that.

mod copy;
mod cuda;
mod faer;
mod gpu;
mod handwritten;
mod host;
mod lampshade;
#[cfg(feature = "massively")]
mod massively;
mod numr;
mod prost;
mod python;
mod ragged_buffer;
mod worker;

use anyhow::{Context, Result};

use self::gpu::Gpu;
use self::lampshade::Lampshade;
use crate::options::Backend;
use crate::race::attempt;
use crate::trial::{Contender, Entered};
use crate::work::Work;

const NVIDIA: u32 = 0x10de;

pub struct Peers {
    /// The device of the copy kernel, on the GPU backend.
    gpu: Option<Gpu>,
    pub libraries: Vec<(&'static str, Library)>,
}

impl Peers {
    pub fn open(backend: Backend, libraries: bool) -> Result<Self> {
        let gpu = match backend {
            Backend::Gpu => Some(Gpu::open(wgpu::Features::empty())?),
            Backend::Cpu => None,
        };
        let libraries = match &gpu {
            _ if !libraries => Vec::new(),
            Some(gpu) => gpu_libraries(gpu),
            None => cpu_libraries(),
        };
        Ok(Self { gpu, libraries })
    }

    pub fn on_hardware_gpu(&self) -> bool {
        self.gpu.as_ref().is_some_and(Gpu::is_hardware)
    }

    /// A copy that moves `bytes` in all: it reads half of them and writes half.
    pub fn copy(&self, bytes: usize) -> Entered<'_> {
        match &self.gpu {
            Some(gpu) => copy::on_gpu(gpu, bytes / 2),
            None => copy::on_cpu(bytes / 2),
        }
    }
}

/// A peer, which fails every case if it could not be opened.
pub struct Library(Option<Box<dyn Contender>>);

impl Contender for Library {
    fn enter<'a>(&'a self, work: &'a Work) -> Entered<'a> {
        self.0.as_ref().context("it did not open")?.enter(work)
    }
}

fn library<C: Contender + 'static>(
    name: &'static str,
    open: impl FnOnce() -> Result<C>,
) -> (&'static str, Library) {
    (name, Library(attempt(name, || Ok(Box::new(open()?) as _))))
}

fn python(name: &'static str, operations: &'static [&str]) -> Option<(&'static str, Library)> {
    python::has(name).then(|| library(name, || Ok(python::worker(name, operations))))
}

fn gpu_libraries(gpu: &Gpu) -> Vec<(&'static str, Library)> {
    eprintln!("gpu: the peers run on {}", gpu.info.name);
    let mut libraries = vec![
        library("lampshade", || Lampshade::open(wgpu::Features::SUBGROUP)),
        library("wgpu", || Ok(handwritten::Handwritten(Gpu::open(wgpu::Features::empty())?))),
        library("numr", || numr::Numr::open(&gpu.info.name)),
        library("ragged-buffer", || Ok(ragged_buffer::enter_padpack as host::HostPeer)),
        #[cfg(feature = "massively")]
        library("massively", || Ok(massively::Massively::open())),
    ];
    // At full size, no library on wgpu multiplies two sparse matrices.
    libraries.extend(python("scipy", &["square"]));
    libraries.extend(python("awkward", &["adl"]));
    if !gpu.is_hardware() {
        // Its subgroup kernels are made for cards, and do worse in software than its others.
        let portable = || Lampshade::open(wgpu::Features::empty());
        libraries.insert(1, library("lampshade-portable", portable));
    }
    if gpu.info.vendor == NVIDIA {
        libraries.extend(python("torch", &["axpy", "fused"]));
        if let Some(program) = attempt("cub and cusparse", cuda::Program::compile) {
            let cub = &["sum", "scan", "filter", "sort", "sort_pairs", "sum_rows"];
            libraries.push(library("cub", || Ok(program.worker(cub))));
            libraries.push(library("cusparse", || Ok(program.worker(&["matvec"]))));
        }
    }
    libraries
}

fn cpu_libraries() -> Vec<(&'static str, Library)> {
    let native = host::ALL.iter().map(|&(name, peer)| library(name, || Ok(peer)));
    let scipy = &["assemble", "matvec", "spmm", "transpose", "add", "square", "cg", "read_mtx"];
    native
        .chain(python("scipy", scipy))
        .chain(python("awkward", &["sum_rows", "softmax", "sort_rows", "pairs", "adl"]))
        .collect()
}
