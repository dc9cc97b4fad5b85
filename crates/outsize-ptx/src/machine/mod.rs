//! Runs a program, a warp at a time.
//!
//! A [`Worker`] takes blocks in turn. A block gives each warp a turn, and in that each strand of
//! the warp runs until it waits. A strand is the lanes that are at one place in the code.

mod access;
mod barrier;
mod block;
mod collective;
mod control;
mod print;
mod reach;
mod strand;
mod turn;
mod worker;
mod world;

pub(crate) use worker::{Ending, Tally, Worker};
pub(crate) use world::{Shape, Thread, World};

/// Why threads go no further.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Block,
    Launch,
}
