"""The ONNX model and the manual's NumPy code against the engine, on the recorded boards."""

import gzip
import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

ROOT = Path(__file__).parents[2]
CONDITIONS = ["neat-features", "neat-raw", "hyperneat-features", "hyperneat-raw"]
TOLERANCE = 0.005

SNIPPET = (ROOT / "docs/players.md").read_text().split("```python\n")[1].split("```")[0]
MANUAL = {}
exec(SNIPPET, MANUAL)  # noqa: S102 - running the manual is the test


def rated_afterstates(neatris, player, every):
    cases = gzip.decompress((ROOT / "worker/tests/data/placements.jsonl.gz").read_bytes())
    lines = neatris("moves", "--player", player, stdin=b"\n".join(cases.splitlines()[::every]))
    return [after for line in lines.splitlines() for after in json.loads(line)["afterstates"]]


@pytest.fixture(scope="module")
def plain_study(neatris, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain") / "study"
    settings = ["runs=1", "generations=12", "population=8", "split_rate=1", "link_rate=1"]
    neatris("run", "quickstart", "--out", folder, *(f"--set={setting}" for setting in settings))
    return folder


@pytest.fixture(
    params=[(name, kind) for name in CONDITIONS for kind in ["paper", "plain"]], ids=str
)
def player(request, plain_study):
    name, arithmetic = request.param
    return name if arithmetic == "paper" else plain_study / name / "run-00/champion.json"


def test_onnxruntime_gives_the_engines_ratings(neatris, player, tmp_path):
    neatris("export", player, "--onnx", tmp_path / "model.onnx")
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    name = session.get_modelmeta().custom_metadata_map["inputs"]
    afterstates = rated_afterstates(neatris, player, every=10)
    inputs = np.array([MANUAL["inputs"](name, after["board"]) for after in afterstates], np.float32)
    (ratings,) = session.run(["rating"], {"inputs": inputs})
    expected = [after["rating"] for after in afterstates]
    assert len(expected) > 5_000 and np.ptp(expected) > 10 * TOLERANCE
    np.testing.assert_allclose(ratings[:, 0], expected, rtol=0, atol=TOLERANCE)


def test_twenty_lines_of_numpy_give_the_engines_ratings(neatris, player, tmp_path):
    assert len(SNIPPET.splitlines()) <= 20
    if isinstance(player, str):
        neatris("export", player, "--json", tmp_path / "champion.json")
        player = tmp_path / "champion.json"
    champion = json.loads(player.read_text())
    afterstates = rated_afterstates(neatris, player, every=400)
    ratings = [MANUAL["rating"](champion, after["board"]) for after in afterstates]
    assert len(ratings) > 100
    np.testing.assert_allclose(
        ratings, [after["rating"] for after in afterstates], rtol=0, atol=TOLERANCE
    )
