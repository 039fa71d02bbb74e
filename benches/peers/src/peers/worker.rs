//! Peers in other languages. Each is a child process that lasts the run and times itself.
//!
//! A request is one line on the child's standard input, and the reply is one line on its output:
//!
//! | request | the child | reply |
//! |---|---|---|
//! | `load OPERATION FOLDER` | reads the raw arrays `in0`, `in1`, ... and sets up | `0` |
//! | `time CALLS READ_BACK` | runs one `Batch` | seconds |
//! | `save` | writes its last output to the folder as `out0`, `out1`, ... | how many |
//!
//! A child that fails says why on standard error and exits. The next case starts a new one.

use std::cell::RefCell;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::str::FromStr;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::answer::Answer;
use crate::trial::{Batch, Contender, Entered, Trial};
use crate::work::Work;

/// A child that takes longer than this over one request has hung.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Worker {
    operations: &'static [&'static str],
    command: Box<dyn Fn() -> Result<Command>>,
    process: RefCell<Option<Process>>,
}

impl Worker {
    /// A peer that can do the named `operations`, and is started by `command` when first needed.
    pub fn new(
        operations: &'static [&str],
        command: impl Fn() -> Result<Command> + 'static,
    ) -> Self {
        Self { operations, command: Box::new(command), process: RefCell::new(None) }
    }

    fn ask<T: FromStr>(&self, request: &str) -> Result<T> {
        let process = match self.process.take() {
            Some(process) => process,
            None => Process::start((self.command)()?)?,
        };
        writeln!(process.child.stdin.as_ref().context("no pipe")?, "{request}")?;
        let reply = process.replies.recv_timeout(PATIENCE);
        let reply = reply.with_context(|| format!("no reply to `{request}`"))?;
        let value = reply.trim().parse().ok();
        let value = value.with_context(|| format!("`{reply}` is no reply to `{request}`"))?;
        self.process.replace(Some(process));
        Ok(value)
    }
}

impl Contender for Worker {
    fn enter<'a>(&'a self, work: &'a Work) -> Entered<'a> {
        let (operation, inputs) = work.describe();
        if !self.operations.contains(&operation) {
            return Ok(None);
        }
        let folder = TempDir::new()?;
        for (index, bytes) in inputs.iter().enumerate() {
            fs::write(folder.path().join(format!("in{index}")), bytes)?;
        }
        self.ask::<u8>(&format!("load {operation} {}", folder.path().display()))?;
        Ok(Some(Box::new(Loaded { worker: self, folder })))
    }
}

/// A worker that holds the inputs of a case.
struct Loaded<'a> {
    worker: &'a Worker,
    folder: TempDir,
}

impl Trial for Loaded<'_> {
    fn time(&mut self, Batch { calls, read_back }: Batch) -> Result<Duration> {
        let request = format!("time {calls} {}", u8::from(read_back));
        Ok(Duration::try_from_secs_f64(self.worker.ask(&request)?)?)
    }

    fn answer(&mut self) -> Result<Answer> {
        let read = |index| {
            let bytes = fs::read(self.folder.path().join(format!("out{index}")))?;
            Ok(bytemuck::pod_collect_to_vec(&bytes))
        };
        (0..self.worker.ask::<usize>("save")?).map(read).collect()
    }
}

/// A running child, which ends when this is dropped.
struct Process {
    child: Child,
    replies: Receiver<String>,
}

impl Process {
    fn start(mut command: Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(child.stdout.take().context("no pipe")?).lines();
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { child, replies })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
