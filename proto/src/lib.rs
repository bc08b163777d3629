//! The gRPC link between a coordinator and its workers, generated from `neatris.proto`.

mod shelves;
mod wire;

pub use shelves::{ShelfList, Shelves};
pub use wire::{decode_task, encode_task};

tonic::include_proto!("neatris");

/// Raised whenever `neatris.proto`, or the state of a task, changes meaning.
pub const PROTOCOL: u32 = 3;

/// The largest message that a worker accepts, in bytes.
pub const MAX_ORDERS_BYTES: usize = 64 << 20;

/// The largest message that a coordinator accepts, in bytes.
pub const MAX_REPORT_BYTES: usize = 8 << 20;

/// The name in every coordinator's certificate, whatever address it is reached at.
pub const SERVER_NAME: &str = "neatris-coordinator";

/// HTTP/2's flow-control window. Its default of 64 kB would throttle a distant worker.
pub const WINDOW_BYTES: u32 = 8 << 20;
