"""Times one call from Python on a one-node model, in Pinnace and in LiteRT, in alternation."""

import argparse
import statistics
import timeit

import flatbuffers
import numpy as np
import pinnace
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

CALLS = {
    "Pinnace": "runner.run(x)",
    "Pinnace, input by name": "runner.run(x=x)",
    "LiteRT": "litert.set_tensor(0, x); litert.invoke(); litert.get_tensor(1)",
    "LiteRT, no delegate": "bare.set_tensor(0, x); bare.invoke(); bare.get_tensor(1)",
}


def relu_model() -> bytes:
    """y = max(x, 0) on float32[1, 4]."""
    tensors = [schema.TensorT(name=name, shape=[1, 4]) for name in "xy"]
    operators = [schema.OperatorT(inputs=[0], outputs=[1])]
    relu = schema.BuiltinOperator.RELU
    model = schema.ModelT(
        version=3,
        operatorCodes=[schema.OperatorCodeT(deprecatedBuiltinCode=relu, builtinCode=relu)],
        subgraphs=[schema.SubGraphT(tensors=tensors, inputs=[0], outputs=[1], operators=operators)],
        buffers=[schema.BufferT()],
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def open_engines() -> dict[str, object]:
    """The names that CALLS use. Each engine has run once, and given the right answer."""
    content = relu_model()
    x = np.array([[1, -2, 3, -4]], np.float32)
    runner = pinnace.Runner(pinnace.compile(content, threads=1))
    np.testing.assert_array_equal(runner.run(x)[0], np.maximum(x, 0))
    names: dict[str, object] = {"x": x, "runner": runner}
    resolvers = OpResolverType.AUTO, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    for name, resolver in zip(("litert", "bare"), resolvers, strict=True):
        names[name] = interpreter = Interpreter(
            model_content=content, num_threads=1, experimental_op_resolver_type=resolver
        )
        interpreter.allocate_tensors()
        interpreter.set_tensor(0, x)
        interpreter.invoke()
        np.testing.assert_array_equal(interpreter.get_tensor(1), np.maximum(x, 0))
    return names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000, help="turns that each call takes")
    parser.add_argument("--calls", type=int, default=100, help="calls in one turn")
    args = parser.parse_args()

    names = open_engines()
    timers = [timeit.Timer(call, globals=names) for call in CALLS.values()]
    rounds = [[timer.timeit(args.calls) for timer in timers] for _ in range(args.rounds)]
    times = dict(zip(CALLS, zip(*rounds, strict=True), strict=True))

    print(f"{'Median of the rounds':24} {'us a call':>10} {'to LiteRT':>10}")
    for label, seconds in times.items():
        ratios = (own / peer for own, peer in zip(seconds, times["LiteRT"], strict=True))
        microseconds = statistics.median(seconds) / args.calls * 1e6
        print(f"{label:24} {microseconds:10.2f} {statistics.median(ratios):10.2f}")


if __name__ == "__main__":
    main()
