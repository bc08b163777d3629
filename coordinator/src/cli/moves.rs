//! `neatris moves`.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use anyhow::{Context, Result, anyhow, ensure};
use neatris_shared::{Rules, simd};
use neatris_worker::game::{self, Board, Piece};
use serde::{Deserialize, Serialize};

use super::player::RuleOptions;
use crate::storage::files;

const MAX_LINE_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
#[command(after_help = "A board is its rows from the floor up; bit x of a row is column x.

Example:
  echo '{\"board\": [1007, 3], \"piece\": \"T\"}' | neatris moves")]
pub(super) struct Moves {
    #[command(flatten)]
    rules: RuleOptions,
}

#[derive(Deserialize, Serialize)]
struct Position {
    board: Vec<u16>,
    piece: Piece,
    #[serde(skip_deserializing)]
    afterstates: Vec<Afterstate>,
}

#[derive(Serialize)]
struct Afterstate {
    board: Vec<u16>,
    lines: u32,
    steps: u64,
}

impl Moves {
    pub fn run(self) -> Result<()> {
        let rules = self.rules.apply(Rules::default())?;
        let (mut input, mut output) = (
            BufReader::with_capacity(1 << 16, io::stdin()),
            BufWriter::with_capacity(1 << 16, io::stdout()),
        );
        let mut line = String::new();
        for number in 1.. {
            let place = || format!("standard input, line {number}");
            line.clear();
            if input.by_ref().take(MAX_LINE_BYTES).read_line(&mut line).with_context(place)? == 0 {
                break;
            }
            if !line.trim().is_empty() {
                output.write_all(&answer(&line, rules).with_context(place)?)?;
            }
            // A program on the other end of a pipe may be waiting for this answer.
            if input.buffer().is_empty() {
                output.flush()?;
            }
        }
        Ok(output.flush()?)
    }
}

fn answer(line: &str, rules: Rules) -> Result<Vec<u8>> {
    ensure!(
        (line.len() as u64) < MAX_LINE_BYTES,
        "longer than the limit of {MAX_LINE_BYTES} bytes"
    );
    let mut position: Position = files::parse_json(line)?;
    let board = Board::from_rows(&position.board, rules.height)
        .map_err(|error| anyhow!("`board` {error}"))?;
    let afterstate = |found: game::Move| Afterstate {
        board: found.board.rows(),
        lines: found.lines,
        steps: found.steps,
    };
    position.afterstates = game::moves(simd::chosen()?.1, rules, &board, position.piece)
        .into_iter()
        .map(afterstate)
        .collect();
    let mut json = serde_json::to_vec(&position)?;
    json.push(b'\n');
    Ok(json)
}
