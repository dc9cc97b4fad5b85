//! The tests that can run side by side. Each runs on every usable backend, or on the one that
//! `OUTSIZE_DEVICE` names.

#[path = "../common/mod.rs"]
mod common;
mod graphs;
mod oracle;
