//! `neatris report`, on tiny studies, and the statistics behind it.

mod merging;
mod outputs;
mod scratch;
mod statistics;
mod unfinished;
