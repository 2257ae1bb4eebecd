"""Checks that the time and memory to load and compile a graph grow in step with its nodes."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper

MOST_GROWTH = 15  # For ten times the nodes.
DEPTH = 25

Nodes = list[onnx.NodeProto]


def tensor(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 8])


def chain(count: int, source: str = "x", result: str = "y") -> Nodes:
    """Each node reads the one before it, and every other one reads the source too."""
    names = [source, *(f"{result}_{i}" for i in range(1, count)), result]
    return [
        helper.make_node("Add", [names[i], source], [names[i + 1]])
        if i % 2
        else helper.make_node("Tanh", [names[i]], [names[i + 1]])
        for i in range(count)
    ]


def fan(count: int) -> Nodes:
    """All read the input, and all their results are alive at once."""
    names = [f"y_{i}" for i in range(count - 1)]
    nodes = [helper.make_node("Elu", ["x"], [name], alpha=i + 1.0) for i, name in enumerate(names)]
    return [*nodes, helper.make_node("Concat", names, ["y"], axis=0)]


def nest(depth: int, source: str, result: str) -> Nodes:
    """An If with a short chain in one branch, and in the other a shallower nest."""
    if depth == 0:
        return chain(3, source, result)
    branches = {
        "then_branch": nest(depth - 1, source, f"{result}t"),
        "else_branch": chain(3, source, f"{result}e"),
    }
    graphs = {
        key: helper.make_graph(nodes, key, [], [tensor(nodes[-1].output[0])])
        for key, nodes in branches.items()
    }
    return [helper.make_node("If", ["condition"], [result], name=None, **graphs)]


def nested(count: int) -> Nodes:
    """A chain of nests, of about a hundred nodes each."""
    names = ["x", *(f"y{i}" for i in range(1, count // (4 * DEPTH))), "y"]
    return [node for i in range(len(names) - 1) for node in nest(DEPTH, names[i], names[i + 1])]


FORMS: dict[str, Callable[[int], Nodes]] = {"chain": chain, "fan": fan, "nested": nested}


def write(nodes: Nodes, path: Path) -> Path:
    inputs = [tensor("x"), helper.make_tensor_value_info("condition", onnx.TensorProto.BOOL, [])]
    output = helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, [None, 8])
    graph = helper.make_graph(nodes, "graph", inputs, [output])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)])
    path.write_bytes(model.SerializeToString())
    return path


def measure(command: Path, path: Path, backend: str) -> tuple[float, float]:
    """The milliseconds from the file to a plan, and the peak megabytes."""
    words = [str(command), "bench", str(path), "--backends", backend, "--runs", "1", "--json"]
    report = json.loads(subprocess.check_output(words))
    return report["load_ms"], report["peak_rss_mb"]


def medians(command: Path, paths: list[Path], backend: str, rounds: int) -> list[list[float]]:
    """Those figures for each file. The files take turns, so that a slow spell hits all alike."""
    table = [[measure(command, path, backend) for path in paths] for _ in range(rounds)]
    return [list(figures) for figures in np.median(table, axis=0)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", type=Path, default=Path("build/release/bin/pinnace"))
    parser.add_argument("--nodes", type=int, default=10_000, help="of the smaller graph")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    print("| Form | Backend | Small, ms | Large, ms | Growth | Small, MB | Large, MB | Growth |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        for name, form in FORMS.items():
            paths = [
                write(form(n), Path(folder, f"{n}.onnx")) for n in (args.nodes, 10 * args.nodes)
            ]
            for backend in ("cpu", "reference"):
                pairs = list(zip(*medians(args.command, paths, backend, args.rounds), strict=True))
                cells = " | ".join(f"{a:.0f} | {b:.0f} | {b / a:.1f}" for a, b in pairs)
                print(f"| {name} | {backend} | {cells} |", flush=True)
                worst = max(worst, *(b / a for a, b in pairs))
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    raise SystemExit(main())
