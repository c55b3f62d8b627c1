//! The integration tests, in one binary so that they link once.
#![allow(clippy::unwrap_used)]

mod agents;
mod breakout;
mod cli;
mod compare;
mod examples;
mod flappy;
mod learning;
mod models;
mod product;
mod runs;
mod scores;
mod settings;
mod shipping;
mod snake;
mod tasks;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;
