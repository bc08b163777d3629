//! The coordinator, and the `neatris` command.
//!
//! A [`study`] is conditions × runs × generations, and each condition is a set of [`options`].
//! [`launch`] drives the runs side by side: each asks a learner from [`learning`] for jobs, has the
//! [`pool`] of workers do them, and tells it how they went. [`storage`] keeps the results and
//! checkpoints, and [`monitor`] shows how it is going. [`results`] reads them back, and [`report`]
//! turns them into figures and tests.

pub mod cli;
pub mod evolution;
pub mod files;
pub mod habits;
pub mod launch;
pub mod learning;
pub mod monitor;
mod onnx;
pub mod options;
pub mod players;
pub mod pool;
pub mod port;
pub mod replay;
pub mod report;
pub mod results;
pub mod rules;
pub mod statistics;
pub mod storage;
pub mod study;
pub mod substrates;
pub mod text;
