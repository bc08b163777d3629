"""The speeds in docs/python.md. Arguments, if any, pick parts: `python -I python/benchmark.py young`."""

import os

# NumPy reads this as it is imported.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import configparser
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import neat
import numpy as np

import neatris

NATIVE = os.environ.get("NEATRIS", "neatris")
RULES = neatris.Rules(movement="drop", height=10)
RULE_WORDS = ["--set=movement=drop", "--set=height=10"]
RANDOM = np.random.default_rng(1)


def seconds(work: Callable[[], object], turns: int = 3) -> float:
    """The fastest turn is the one that was disturbed least."""
    times = []
    for _ in range(turns):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def native(*words: object) -> bytes:
    return subprocess.check_output([NATIVE, *map(str, words)], stderr=subprocess.DEVNULL)


def young() -> None:
    """Random linear players, three games each."""
    count = 20_000
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "study.toml")
        study.write_text(
            f"runs = 4\ngenerations = 0\npopulation = {count // 4}\ntrials = 3\ntest_games = 1\n"
            "conditions.young = { encoding = 'direct', inputs = 'thiery', hidden_depth = 0 }"
        )
        native("run", study, "--out", Path(folder, "out"), "--threads=1", *RULE_WORDS)
        launch = json.loads(Path(folder, "out/manifest.json").read_text())["launches"][0]
    print(
        f"neatris run: {count / launch['seconds']:,.0f} evaluations/s of {launch['pieces'] / count:.0f} pieces"
    )

    batches = RANDOM.uniform(-1, 1, (count // 100, 100, 9))
    pieces = []

    def work() -> None:
        for seed, batch in enumerate(batches):
            players = [neatris.linear(weights) for weights in batch]
            pieces.append(
                neatris.evaluate(players, RULES, games=3, seed=seed, threads=1).pieces.sum()
            )

    print(
        f"evaluate: {count / seconds(work):,.0f} evaluations/s of {np.mean(pieces) / 100:.0f} pieces"
    )


def long() -> None:
    player = neatris.load("bcts")
    command = seconds(lambda: native("eval", "bcts", "--games=1000", "--threads=1", *RULE_WORDS))
    one, two = (
        seconds(partial(neatris.evaluate, player, RULES, games=1000, threads=n)) for n in [1, 2]
    )
    print(f"long games: {command / one:.0%} of neatris eval; two threads: {one / two:.2f} times")
    with tempfile.TemporaryDirectory() as folder:
        with neatris.Pool("127.0.0.1:0", threads=0, credentials=folder) as pool:
            words = [NATIVE, "worker", "--threads=1", f"--join={pool.join_file}"]
            worker = subprocess.Popen(words, stderr=subprocess.DEVNULL)
            remote = seconds(lambda: pool.evaluate(player, RULES, games=1000))
        worker.wait()
    with neatris.Pool(threads=1) as pool:
        embedded = seconds(lambda: pool.evaluate(player, RULES, games=1000))
    print(
        f"a worker on loopback: {embedded / remote:.0%} of embedded, {one / remote:.0%} of no pool"
    )


def environments() -> None:
    for inputs in ["thiery", "board", "features", "raw"]:
        envs = gymnasium.make_vec("neatris:Tetris-v0", 256, rules=RULES, inputs=inputs)
        env = gymnasium.make("neatris:Tetris-v0", rules=RULES, inputs=inputs)
        many, one = (
            max(pace(each) for _ in range(3))
            for pace, each in [(vector_pace, envs), (single_pace, env)]
        )
        print(f"{inputs}: {many:,.0f} pieces/s in 256 environments, {one:,.0f} in one")


def vector_pace(envs: Any) -> float:
    """A step that only starts a game again places no piece."""
    envs.reset(seed=1)
    first = np.zeros(envs.num_envs, int)
    started = time.perf_counter()
    ended = sum(np.count_nonzero(envs.step(first)[2]) for _ in range(500))
    return float(500 * envs.num_envs - ended) / (time.perf_counter() - started)


def single_pace(env: Any) -> float:
    env.reset(seed=1)
    started = time.perf_counter()
    for _ in range(30_000):
        if env.step(0)[2]:
            env.reset()
    return 30_000 / (time.perf_counter() - started)


def function() -> None:
    hidden, output = (
        RANDOM.normal(0, 0.1, shape).astype(np.float32) for shape in [(200, 64), (64,)]
    )
    theirs = 0.0

    def rate(boards: Any) -> Any:
        nonlocal theirs
        started = time.perf_counter()
        ratings = np.tanh(boards.reshape(-1, 200) @ hidden) @ output
        theirs += time.perf_counter() - started
        return ratings

    whole = seconds(lambda: neatris.evaluate(rate, neatris.Rules(movement="drop"), games=4000), 1)
    print(f"a 200-64-1 NumPy network: neatris takes {1 - theirs / whole:.0%} of the time")


def calls() -> None:
    layers = [
        (RANDOM.normal(size=(400, 256)), np.zeros(256)),
        (RANDOM.normal(size=256), np.zeros(1)),
    ]
    links = [(source % 31, f"n{source // 31}", 0.1) for source in range(310)]
    links += [(f"n{neuron}", "output", 1.0) for neuron in range(10)]  # type: ignore[misc]
    weights = np.ones(9)
    player = neatris.linear(weights)
    for name, call in {
        "linear": lambda: neatris.linear(weights),
        "dense, 400-256-1": lambda: neatris.dense(layers),
        "graph, 320 links": lambda: neatris.graph(links, "features"),
        "load learned-10x10": lambda: neatris.load("learned-10x10"),
        "Rules": lambda: neatris.Rules(height=10),
        "evaluate, one short game": lambda: neatris.evaluate(player, games=1),
        "estimate, bcts on 10×10": lambda: neatris.estimate(neatris.load("bcts"), RULES, threads=1),
        "watch, 1,000 pieces": lambda: neatris.watch(neatris.load("bcts")),
    }.items():
        print(f"{name}: {1000 * seconds(call, 5):.3f} ms")


# neat-python always mates, and mutates each weight by itself. Its steps are normal, of the same variance.
OUR_NEAT = {"population": 150, "mating_rate": 1, "reweigh_rate": 1, "reweigh_step": 1}
THEIR_NEAT: dict[str, dict[str, Any]] = {
    "NEAT": {"pop_size": 150},
    "Genome": {
        "num_inputs": 32,
        "conn_add_prob": 0.05,
        "conn_delete_prob": 0,
        "node_add_prob": 0.03,
        "node_delete_prob": 0,
        "enabled_mutate_rate": 0,
        "weight_init_type": "uniform",
        "weight_init_stdev": 0.5,
        "weight_mutate_power": 3**-0.5,
        "weight_mutate_rate": 0.9,
        "weight_replace_rate": 0.1,
    },
    "DefaultReproduction": {"elitism": 1, "min_species_size": 1},
}
GENERATIONS = 150
RUNS = 10


class Genome(neat.DefaultGenome):  # type: ignore[misc]
    """As ours: tanh neurons, biases that are links from a last, constant input, and our distance."""

    def distance(self, other: Any, config: Any) -> float:
        ours, theirs = self.connections, other.connections
        common = ours.keys() & theirs.keys()
        weights = sum(abs(ours[key].weight - theirs[key].weight) for key in common)
        return float(len(ours.keys() ^ theirs.keys()) + 0.4 * weights / len(common))

    def player(self) -> neatris.Player:
        weights: dict[tuple[int | str, str], float] = {}
        biases = {}
        for (source, target), link in self.connections.items():
            name = str(target) if target else "output"
            weight = link.weight if link.enabled else 0.0
            if source == -32:
                biases[name] = weight
                # Every neuron needs a source.
                weights.setdefault((0, name), 0.0)
            else:
                weights[str(source) if source > 0 else -1 - source, name] = weight
        return neatris.graph(
            [(*key, weight) for key, weight in weights.items()], "features", biases
        )


def run_neat_python(settings: Path, seed: int) -> float:
    """The last champion's mean score on new games."""
    parts = [neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation]
    population = neat.Population(neat.Config(Genome, *parts, str(settings)), seed=seed)
    champions = []

    def score(genomes: list[tuple[int, Genome]], config: Any) -> None:
        players = [genome.player() for _, genome in genomes]
        games_seed = 1000 * seed + population.generation
        scores = neatris.evaluate(players, games=3, seed=games_seed, threads=1).score.mean(axis=1)
        for (_, genome), fitness in zip(genomes, scores, strict=True):
            genome.fitness = float(fitness)
        champions.append(players[scores.argmax()])

    population.run(score, GENERATIONS + 1)
    return float(neatris.evaluate(champions[-1], games=100, seed=seed, threads=1).score.mean())


def species() -> None:
    """NEAT with species on `features`, here and in neat-python."""

    def show(name: str, scores: Any, started: float) -> None:
        quartiles = np.percentile(scores, [0, 25, 50, 75, 100]).round()
        print(f"{name}: {quartiles} on new games, in {time.perf_counter() - started:.1f} s")

    with tempfile.TemporaryDirectory() as folder:
        study, settings = Path(folder, "study.toml"), Path(folder, "neat.ini")
        study.write_text(
            "conditions.ours = { encoding = 'neat', inputs = 'features', optimiser = 'species' }"
        )
        changes = OUR_NEAT | {"runs": RUNS, "generations": GENERATIONS}
        started = time.perf_counter()
        results = neatris.run(study, Path(folder, "out"), set=changes, threads=1)
        show("neatris", results.new_games["new_games"], started)

        parser = configparser.ConfigParser()
        parser.read(Path(__file__).parent / "examples/neat_python.ini")
        parser["Genome"] = parser["DefaultGenome"]
        parser.read_dict(THEIR_NEAT)
        with settings.open("w") as file:
            parser.write(file)
        started = time.perf_counter()
        show("neat-python", [run_neat_python(settings, 1 + run) for run in range(RUNS)], started)


for part in [young, long, environments, function, calls, species]:
    if part.__name__ in sys.argv or len(sys.argv) == 1:
        part()
