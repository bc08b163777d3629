//! A temporary folder to run the program in.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

const STUDY: &str = r#"
runs = 3
generations = 4
population = 20
trials = 1
test_games = 3
step_cap = 200
save_every = 2
inputs = "features"
conditions.direct.encoding = "neat"
conditions.painted.encoding = "hyperneat"
"#;

pub type Row = BTreeMap<String, String>;

pub struct Scratch(TempDir);

impl Scratch {
    /// With a finished study in `study`, run with these extra arguments.
    pub fn with_study(arguments: &str) -> Self {
        let scratch = Self(TempDir::new().unwrap());
        scratch.write("tiny.toml", STUDY);
        scratch.study("study", arguments);
        scratch
    }

    pub fn study(&self, out: &str, arguments: &str) -> String {
        self.neatris(&format!("run tiny.toml --threads 1 --out {out} {arguments}"))
    }

    fn output(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_neatris"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).output().unwrap()
    }

    pub fn neatris(&self, arguments: &str) -> String {
        let output = self.output(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn expect_refusal(&self, arguments: &str, cause: &str) {
        let output = self.output(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && message.contains(cause), "{message}");
        assert!(!message.contains("panicked"), "{message}");
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// Each row's values in these columns, joined by `|`.
    pub fn columns(&self, name: &str, columns: &[&str]) -> Vec<String> {
        let pick =
            |row: &Row| columns.iter().map(|&c| row[c].as_str()).collect::<Vec<_>>().join("|");
        self.rows(name).iter().map(pick).collect()
    }

    pub fn summary(&self, report: &str) -> Vec<String> {
        self.columns(&format!("{report}/summary.csv"), &["condition", "measure", "generation", "n"])
    }
}
