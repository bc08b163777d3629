//! A child process that cannot outlive its test.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

/// Far beyond what anything here needs, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(240);

#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub struct Process {
    child: Child,
    stdout: PathBuf,
    stderr: PathBuf,
    started: Instant,
}

#[derive(Debug)]
pub struct Ended {
    /// None if a signal killed it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_bytes: u64,
}

impl Process {
    /// Its output goes to files that are named after `logs`.
    pub fn start(command: &mut Command, logs: &Path) -> Self {
        let stdout = logs.with_extension("out");
        let stderr = logs.with_extension("err");
        command.stdout(File::create(&stdout).unwrap()).stderr(File::create(&stderr).unwrap());
        Self {
            started: Instant::now(),
            child: command.process_group(0).spawn().unwrap(),
            stdout,
            stderr,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stderr).unwrap()).into()
    }

    /// Waits for the log to have `text`, and returns the word after it.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        eventually(text, || {
            let log = self.log();
            let found = log.split_once(text).and_then(|(_, rest)| rest.split_once('\n'));
            assert!(found.is_some() || !log.contains("error:"), "expected `{text}` in:\n{log}");
            Some(found?.0.split(' ').next()?.trim_end_matches('.').into())
        })
    }

    /// Signals it and its own children.
    pub fn signal(&self, name: &str) {
        let mut kill = Command::new("sh");
        kill.args(["-c", &format!("kill -s {name} -- -{}", self.id())])
            .stderr(Stdio::null())
            .status()
            .unwrap();
    }

    #[track_caller]
    pub fn wait(mut self) -> Ended {
        let usage = eventually("a process to end", || self.child.try_wait4().unwrap());
        Ended {
            code: usage.status.code(),
            stdout: fs::read_to_string(&self.stdout).unwrap(),
            stderr: self.log(),
            seconds: self.started.elapsed().as_secs_f64(),
            cpu_seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
            peak_bytes: usage.rusage.maxrss,
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.signal("KILL");
        self.child.wait().ok();
    }
}

impl Ended {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    /// It exited with one error, which has all of these in it.
    #[track_caller]
    pub fn failed_with(self, parts: &[&str]) -> Self {
        std::assert_matches!(self.code, Some(1 | 2), "{}", self.stderr);
        let errors: Vec<_> = self.stderr.split("error: ").skip(1).collect();
        assert!(
            errors.len() == 1 && parts.iter().all(|part| errors[0].contains(part)),
            "{parts:?} in: {}",
            self.stderr
        );
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
