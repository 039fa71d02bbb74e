//! Plans: commands that are recorded once, and replayed.
//!
//! A plan works on *twins* of its slots and of the buffers that it computes, so that its faults, and
//! its hold on that memory, are its own affair. Any other buffer that it reads is a constant.
//!
//! A GPU replays the dispatches that the commands became. The CPU and the checked backend replay the
//! commands themselves. A fault stays with the plan, and passes to the slots that it writes.

mod recording;
mod replay;

pub(crate) use recording::current_recording;
pub(super) use recording::{allocate, current_scope, is_recording, may_overwrite, record};
pub(crate) use replay::Replay;

use super::{Column, Command};

pub(super) enum Node {
    Run(Command),
    /// Runs `start`, and then `body` up to `most` times, but no more once `stopped` is not zero.
    /// `start` runs even inside a loop that has stopped, to stop this one too.
    Repeat {
        start: Command,
        most: u32,
        stopped: Column,
        body: Vec<Node>,
    },
}

impl Node {
    /// Every command among `nodes`, once.
    fn commands(nodes: &[Self]) -> Vec<&Command> {
        nodes.iter().flat_map(Self::own_commands).collect()
    }

    fn own_commands(&self) -> Vec<&Command> {
        match self {
            Self::Run(command) => vec![command],
            Self::Repeat { start, body, .. } => [vec![start], Self::commands(body)].concat(),
        }
    }
}
