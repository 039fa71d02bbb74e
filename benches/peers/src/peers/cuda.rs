//! Compiles and starts the CUDA peers, which are in `workers/peers.cu`.

use std::cell::RefCell;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::worker::Worker;

/// Looks on the path, and then where the toolkit installs itself.
fn find_nvcc() -> Result<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path)
        .chain(["/usr/local/cuda/bin".into()])
        .find_map(|folder| folder.join("nvcc").canonicalize().ok())
        .context("there is no nvcc")
}

/// One executable for all of them, which compiles in the background until a case needs it.
pub struct Program {
    compiler: RefCell<Child>,
    folder: TempDir,
}

impl Program {
    pub fn compile() -> Result<Rc<Self>> {
        let nvcc = find_nvcc()?;
        let folder = TempDir::new()?;
        let source = include_str!("../../workers/peers.cu");
        std::fs::write(folder.path().join("peers.cu"), source)?;
        // The loader may not know of the toolkit's libraries, so the executable is told.
        let toolkit = nvcc.with_file_name("..");
        let libraries = format!("-rpath={0}/lib64:{0}/lib", toolkit.display());
        let compiler = Command::new(nvcc)
            .args(["-O3", "-arch=native", "peers.cu", "-o", "peers", "-lcusparse"])
            .args(["-Xlinker", &libraries])
            .current_dir(&folder)
            .stdout(std::io::stderr())
            .spawn()?;
        let compiler = RefCell::new(compiler);
        Ok(Rc::new(Self { compiler, folder }))
    }

    pub fn worker(self: &Rc<Self>, operations: &'static [&str]) -> Worker {
        let program = Rc::clone(self);
        Worker::new(operations, move || {
            let status = program.compiler.borrow_mut().wait()?;
            ensure!(status.success(), "nvcc failed ({status})");
            Ok(Command::new(program.folder.path().join("peers")))
        })
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // Killing nvcc would leave its own children running, in a folder that is about to go.
        let _ = self.compiler.get_mut().wait();
    }
}
