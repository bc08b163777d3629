import pickle
from itertools import pairwise

import numpy as np
import pytest

import neatris

RULES = neatris.Rules(movement="drop", height=8)
DELLACHERIE = np.array([-1, 1, -1, -1, -4, -1, 0, 0, 0], float)
ACTIVATIONS = {
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: 0.5 + np.tanh(x / 2) / 2,
}


def pieces(player, **terms):
    return neatris.evaluate(player, RULES, games=40, **terms).pieces


def test_weights_of_any_type_stride_or_size_make_the_same_player():
    expected = pieces(neatris.load("dellacherie"))
    strided = np.repeat(DELLACHERIE, 2)[::2]
    backward = DELLACHERIE[::-1].copy()[::-1]
    kinds = [DELLACHERIE.astype(kind) for kind in ["f2", "f4", ">f8", np.longdouble, int]]
    scaled = [DELLACHERIE * 2.0**power for power in [300, -300]]
    for weights in [*kinds, strided, backward, list(DELLACHERIE), *scaled]:
        assert (pieces(neatris.linear(weights)) == expected).all()


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(
    "inputs, sizes", [("features", [31, 12, 1]), ("raw", [400, 20, 1]), ("raw", [400, 20, 8, 1])]
)
def test_dense_layers_play_as_numpy_does(inputs, sizes, activation):
    random = np.random.default_rng(1)
    shapes = list(pairwise(sizes))
    layers = [
        (random.normal(0, 0.3, shape[::-1]).T, random.normal(0, 0.3, shape[1])) for shape in shapes
    ]

    def rate(values):
        for weights, biases in layers[:-1]:
            values = ACTIVATIONS[activation](values @ weights + biases)
        return values @ layers[-1][0]

    player = neatris.dense(layers, inputs, activation)
    ours = neatris.evaluate(player, RULES, games=100, style=True)
    theirs = neatris.evaluate(rate, RULES, games=100, style=True, inputs=inputs)
    # The two round differently, so a near tie may go the other way.
    assert (ours.mean_height == theirs.mean_height).mean() > 0.9


def test_a_graph_plays_as_the_same_layers_do():
    random = np.random.default_rng(2)
    first, second, biases = random.normal(0, 0.1, (9, 2)), random.normal(size=2), [0.5, -1.0]
    layers = [(first[:, :1], biases[:1]), ([[3.0]], biases[1:]), (second[:1], 0.0)]
    links = [("late", "output", second[0]), ("early", "late", 3.0), ("output", "idle", 1.0)]
    links += [(source, "early", first[source, 0]) for source in range(9)]
    graph = neatris.graph(
        links, "thiery", {"early": 0.5, "late": -1.0}, {"early": "sigmoid", "late": "relu"}
    )
    assert (pieces(graph) == pieces(neatris.dense(layers, activation=["sigmoid", "relu"]))).all()


def test_every_built_in_pickles_and_so_do_rules():
    rules = RULES.replace(step_cap=200, preview=0, losing_moves=True)
    assert rules.losing_moves and not RULES.losing_moves
    assert pickle.loads(pickle.dumps(rules)) == rules
    assert eval(f"neatris.{rules!r}") == rules and neatris.Rules(step_cap=None).step_cap is None
    for name in neatris.built_in_players():
        player = neatris.load(name)
        assert pickle.loads(pickle.dumps(player)) == player != neatris.linear(np.ones(9))


def test_saved_players_go_to_eval_watch_export_and_start_from(command, tmp_path):
    random = np.random.default_rng(3)
    layers = [(random.normal(size=(9, 4)), np.zeros(4)), (random.normal(size=4), 0)]
    sheets = [
        {"name": "hidden", "from": ["features"], "size": "4x1"},
        {"name": "output", "from": ["hidden"]},
    ]
    links = [(4, "holes", 0.1), ("holes", "output", -9), (0, "output", -1)]
    cases = [
        (neatris.linear(DELLACHERIE), {"encoding": "direct"}),
        (neatris.dense(layers), {"encoding": "direct", "sheets": sheets}),
        (neatris.graph(links, "thiery"), {"encoding": "neat"}),
        (neatris.dense(layers, activation="relu"), None),
    ]
    study = tmp_path / "study.toml"
    study.write_text(
        "runs = 1\ngenerations = 1\npopulation = 4\nstep_cap = 200\n"
        "conditions.mine = { encoding = 'neat', inputs = 'thiery' }"
    )
    for number, (player, settings) in enumerate(cases):
        path = tmp_path / f"{number}.json"
        player.save(path, RULES)
        assert neatris.load(path).rules == RULES
        assert command("eval", path, "--games", 40, "--json")["pieces"] == pieces(player).sum()
        command("watch", path, "--out", tmp_path / f"{number}.html")
        command("export", path, "--onnx", tmp_path / f"{number}.onnx")
        if settings:
            results = neatris.run(
                study, tmp_path / str(number), set={"start_from": path, **settings}
            )
            assert len(results.new_games["run"]) == 1
    with pytest.raises(RuntimeError, match="start_from"):
        neatris.run(study, tmp_path / "relu", set={"start_from": path, **cases[1][1]})


def test_a_notebook_gets_a_page_inside_a_frame():
    replay = neatris.watch(neatris.load("dt10"), pieces=5)
    assert replay.html.count('"route"') == 5
    assert replay._repr_html_().startswith("<iframe") and "<script" not in replay._repr_html_()
