"""Loads and runs seeded corruptions of model files, each in a process of its own.

It prints those that end in anything but a result or an Error, within the time and the memory.
"""

import argparse
import os
import random
import signal
import sys
import traceback
from pathlib import Path

import numpy as np
import pinnace

MOST_SECONDS = 10
MOST_BYTES = 2 << 30
EXTREMES = [0, 1, -1, 2, 127, 255, 1 << 15, 1 << 20, (1 << 31) - 1, -(1 << 31)]


def corrupted(original, seed):
    """Most of a file is weights, so most changes go near its ends, where the graph is."""
    draw = random.Random(seed)
    data = bytearray(original)
    for _ in range(draw.choice([1, 1, 2, 4, 8])):
        depth = draw.randrange(min(len(data), draw.choice([1 << 10, 1 << 13, 1 << 16, len(data)])))
        at = draw.choice([depth, len(data) - 1 - depth])
        match draw.randrange(3):
            case 0:
                data[at] ^= 1 << draw.randrange(8)
            case 1:
                data[at] = draw.randrange(256)
            case 2:
                at -= at % 4
                data[at : at + 4] = draw.choice(EXTREMES).to_bytes(4, "little", signed=True)
    return bytes(data)


def use(data):
    try:
        model = pinnace.Model.from_bytes(data)
        runner = pinnace.Runner(pinnace.compile(model, threads=1))
        runner.run(*(np.zeros(each.default_shape, each.dtype) for each in model.inputs))
    except pinnace.Error:
        pass


def fault_of(data):
    child = os.fork()
    if child == 0:
        signal.alarm(MOST_SECONDS)
        try:
            use(data)
        except Exception:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    _, status, usage = os.wait4(child, 0)
    if os.WIFSIGNALED(status):
        return signal.Signals(os.WTERMSIG(status)).name
    if usage.ru_maxrss << 10 > MOST_BYTES:
        return f"{usage.ru_maxrss >> 10} MiB"
    return "an exception that is no Error" if status else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="searched for .tflite and .onnx files")
    parser.add_argument("first", type=int, help="seed")
    parser.add_argument("end", type=int)
    args = parser.parse_args()
    paths = sorted(path for path in args.folder.rglob("*") if path.suffix in (".tflite", ".onnx"))
    faults = 0
    for seed in range(args.first, args.end):
        path = paths[seed % len(paths)]
        if fault := fault_of(corrupted(path.read_bytes(), seed)):
            print(f"seed {seed}, {path.name}: {fault}", flush=True)
            faults += 1
    return min(faults, 1)


if __name__ == "__main__":
    sys.exit(main())
