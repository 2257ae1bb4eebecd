"""Times models in LiteRT with the delegate and in Pinnace itself, in alternation."""

import argparse
import timeit
from pathlib import Path

import numpy as np
import pinnace
from ai_edge_litert.interpreter import Interpreter, load_delegate

TARGET = 1.10
SECONDS_A_TURN = 0.02


def timers_for(model: Path, threads: int) -> list[timeit.Timer]:
    """Pinnace, `invoke` alone, and `invoke` with LiteRT's copies in and out, on recorded inputs."""
    runner = pinnace.Runner(pinnace.compile(model, threads=threads))
    delegates = [load_delegate(pinnace.delegate_path(), {"disable-tflite-runtime-fallback": True})]
    interpreter = Interpreter(str(model), experimental_delegates=delegates, num_threads=threads)
    interpreter.allocate_tensors()
    inputs = [port["index"] for port in interpreter.get_input_details()]
    outputs = [port["index"] for port in interpreter.get_output_details()]
    with np.load(model.with_suffix(".npz")) as saved:
        feeds = [saved[f"input_{i}"] for i in range(len(inputs))]

    def delegated() -> list[object]:
        for index, values in zip(inputs, feeds, strict=True):
            interpreter.set_tensor(index, values)
        interpreter.invoke()
        return [interpreter.get_tensor(index) for index in outputs]

    for got, want in zip(delegated(), runner.run(feeds), strict=True):
        np.testing.assert_allclose(np.asarray(got), want, rtol=1e-3, atol=1e-3)
    return [
        timeit.Timer(call) for call in (lambda: runner.run(feeds), interpreter.invoke, delegated)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .tflite models, each with its .npz")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=50, help="turns that each side takes")
    args = parser.parse_args()

    print("| Model | Pinnace, ms | `invoke`, as a ratio | With `set_tensor` and `get_tensor` |")
    print("|---|--:|--:|--:|")
    ratios = []
    for model in sorted(args.folder.glob("*.tflite")):
        timers = timers_for(model, args.threads)
        calls = max(2, round(SECONDS_A_TURN / timers[0].timeit(1)))
        turns = np.array([[timer.timeit(calls) for timer in timers] for _ in range(args.rounds)])
        milliseconds = np.median(turns[:, 0]) / calls * 1e3
        _, alone, with_copies = np.median(turns / turns[:, :1], axis=0)
        print(
            f"| {model.stem} | {milliseconds:.3f} | {alone:.2f} | {with_copies:.2f} |", flush=True
        )
        ratios.append(alone)
    print(f"\nThe highest ratio of `invoke` is {max(ratios):.2f}, and the target is {TARGET:.2f}.")
    return 0 if max(ratios) <= TARGET else 1


if __name__ == "__main__":
    raise SystemExit(main())
