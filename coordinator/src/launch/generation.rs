//! One generation of one run, wherever its games are played.

use std::sync::Arc;

use anyhow::Result;
use neatris_shared::{GameResult, Job, Seed};

use crate::evolution::{Encoding, Genome, Objectives, Population};
use crate::statistics::mean;
use crate::storage::tables::GenerationRow;
use crate::study::Settings;

/// Somewhere to play jobs. The results are in the jobs' order.
pub(super) trait Arena {
    fn play(&mut self, jobs: Vec<Job>)
    -> impl Future<Output = Result<Vec<Vec<GameResult>>>> + Send;
}

/// All that decides a run's results.
pub(super) struct Recipe {
    pub settings: Settings,
    pub encoding: Encoding,
    pub seed: Seed,
}

pub(super) struct Generation {
    pub row: GenerationRow,
    /// The parents' objectives, and which of them is the champion.
    pub objectives: Vec<Objectives>,
    pub champion: usize,
    /// None after the last generation.
    pub next_parents: Option<Population>,
}

struct Evaluation {
    objectives: Vec<Objectives>,
    pieces: u64,
    capped_games: u64,
}

impl Recipe {
    pub fn new(settings: Settings, seed: Seed) -> Result<Self> {
        Ok(Self { encoding: Encoding::new(&settings)?, settings, seed })
    }

    pub fn first_parents(&self) -> Population {
        Population::first(&self.settings, &self.encoding, self.seed.named("first parents").random())
    }

    pub async fn generation(
        &self,
        number: u32,
        parents: &Population,
        arena: &mut impl Arena,
    ) -> Result<Generation> {
        let seed = self.seed.numbered(number.into());

        // 1. Evaluate the parents on new games, so that no survivor keeps a lucky score.
        let evaluation = self.evaluate(parents, seed.named("parents"), arena).await?;

        // 2. Log the generation from these scores. The last one ends here.
        let champion = best(&evaluation.objectives);
        let mut row = log(number, parents, &evaluation, champion);
        let objectives = evaluation.objectives;
        if number == self.settings.generations {
            return Ok(Generation { row, objectives, champion, next_parents: None });
        }

        // 3 and 4. Rank the parents, and breed.
        let children = parents.breed(&objectives, &self.settings, seed.named("breeding").random());

        // 5. Evaluate the children, and keep the best of both.
        let evaluation = self.evaluate(&children, seed.named("children"), arena).await?;
        row.pieces += evaluation.pieces;
        row.capped_games += evaluation.capped_games;
        let survivors =
            parents.survivors(&children, &[&objectives[..], &evaluation.objectives].concat());
        Ok(Generation { row, objectives, champion, next_parents: Some(survivors) })
    }

    /// Every member plays games of its own.
    async fn evaluate(
        &self,
        population: &Population,
        seed: Seed,
        arena: &mut impl Arena,
    ) -> Result<Evaluation> {
        let rules = self.settings.rules();
        let job = |(member, genome): (u64, &Arc<Genome>)| {
            let seeds =
                (0..self.settings.trials as u64).map(|trial| seed.numbered(member).numbered(trial));
            Job { player: Arc::new(self.encoding.player(genome)), rules, seeds: seeds.collect() }
        };
        let results = arena.play((0..).zip(&population.members).map(job).collect()).await?;
        let objectives = |games: &Vec<GameResult>| {
            [
                mean(games.iter().map(|game| game.score as f64)),
                mean(games.iter().map(|game| game.steps as f64)),
            ]
        };
        Ok(Evaluation {
            objectives: results.iter().map(objectives).collect(),
            pieces: results.iter().flatten().map(|game| game.pieces).sum(),
            capped_games: results.iter().flatten().filter(|game| game.is_capped(&rules)).count()
                as u64,
        })
    }
}

/// The highest score, then the most steps, then the first.
fn best(objectives: &[Objectives]) -> usize {
    (1..objectives.len())
        .fold(0, |best, member| if objectives[member] > objectives[best] { member } else { best })
}

fn log(
    generation: u32,
    parents: &Population,
    evaluation: &Evaluation,
    champion: usize,
) -> GenerationRow {
    let objective =
        |index: usize| evaluation.objectives.iter().map(move |objectives| objectives[index]);
    let genomes = &parents.members;
    GenerationRow {
        generation,
        best_score: evaluation.objectives[champion][0],
        mean_score: mean(objective(0)),
        best_steps: objective(1).fold(0.0, f64::max),
        mean_steps: mean(objective(1)),
        pieces: evaluation.pieces,
        capped_games: evaluation.capped_games,
        champion_neurons: genomes[champion].hidden().len(),
        champion_links: genomes[champion].links.len(),
        mean_neurons: mean(genomes.iter().map(|genome| genome.hidden().len() as f64)),
        mean_links: mean(genomes.iter().map(|genome| genome.links.len() as f64)),
    }
}
