//! What both programs do as processes: logs, signals and exit codes.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Result;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::prelude::*;

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Logs")]
pub struct Logging {
    /// Write logs as JSON lines
    #[arg(long, global = true, env = "NEATRIS_LOG_JSON")]
    pub log_json: bool,
    /// The least serious messages to show: error, warn, info or debug
    #[arg(long, global = true, env = "NEATRIS_LOG", default_value = "info", value_name = "LEVEL")]
    pub log_level: LevelFilter,
}

impl Logging {
    pub fn start(self, writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static) {
        let lines = tracing_subscriber::fmt::layer().with_writer(writer).with_target(false);
        let ours = tracing_subscriber::registry()
            .with(Targets::new().with_target("neatris", self.log_level));
        if self.log_json {
            ours.with(lines.json().flatten_event(true)).init();
        } else if std::io::stderr().is_terminal() {
            ours.with(lines.without_time()).init();
        } else {
            ours.with(lines.with_ansi(false)).init();
        }
    }

    /// Prints the error, if any, as one message.
    pub fn exit_code(self, outcome: Result<ExitCode>) -> ExitCode {
        let error = match outcome {
            Ok(code) => return code,
            Err(error) => error,
        };
        // A reader such as `head` that has seen enough is no fault.
        let io_error = error.downcast_ref::<std::io::Error>();
        if io_error.is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        if self.log_json {
            tracing::error!("{error:#}");
        } else {
            eprintln!("error: {error:#}");
        }
        ExitCode::FAILURE
    }
}

/// Starts listening for Ctrl-C and SIGTERM at once. The future gives the signal's number.
#[cfg(unix)]
pub fn stop_signal() -> Result<impl Future<Output = u8> + use<>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => 2,
            _ = terminate.recv() => 15,
        }
    })
}

/// Starts listening for Ctrl-C at once. The future gives the signal's number.
#[cfg(windows)]
pub fn stop_signal() -> Result<impl Future<Output = u8> + use<>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.map_or(2, |()| 2) })
}

pub fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

pub fn all_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The most threads that one worker may have.
pub const MAX_THREADS: u64 = 4096;
