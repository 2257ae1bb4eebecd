"""Opens models in LiteRT with the delegate, and compares what they give."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate
from litert.compare import assert_close, run_litert
from litert.net import Net, options
from support.command import BUILD, SHARED

from .host import invoke

LIBRARY = BUILD / "lib/libpinnace_delegate.so"
MODELS = sorted(SHARED.glob("models/vision/*.tflite")) + sorted(
    SHARED.glob("models/mixed/*.tflite")
)
PLAIN = OpResolverType.BUILTIN_REF
SAMPLE = {"backends": "sample", "plugin-dir": BUILD / "examples/backend/plugins"}
STRICT = {"disable-tflite-runtime-fallback": True}

# What a converter writes for these, when they use their latest options.
VERSIONS = {schema.BuiltinOperator.STRIDED_SLICE: 8, schema.BuiltinOperator.TRANSPOSE_CONV: 4}


def delegate(settings=None):
    return load_delegate(str(LIBRARY), settings)


def delegated(net, settings=None, resolver=PLAIN, **arguments):
    return Interpreter(
        model_content=net.serialize(),
        experimental_delegates=[delegate(settings)],
        experimental_op_resolver_type=resolver,
        **arguments,
    )


def plain(net):
    return Interpreter(model_content=net.serialize(), experimental_op_resolver_type=PLAIN)


def assert_same_run(ours, theirs, feeds):
    for got, want in zip(invoke(ours, feeds), invoke(theirs, feeds), strict=True):
        assert_close(got, want, steps=0, rtol=1e-5, where="")


def recorded(model, prefix):
    with np.load(model.with_suffix(".npz")) as saved:
        return [saved[f"{prefix}_{i}"] for i in range(sum(k.startswith(prefix) for k in saved))]


def assert_matches_recording(model, outputs):
    """Each has a bound on the mean error, and one on each element, which may be infinite."""
    bounds = [recorded(model, prefix) for prefix in ("output", "most", "mean")]
    for got, want, most, mean in zip(outputs, *bounds, strict=True):
        assert (got.dtype, got.shape) == (want.dtype, want.shape), model.name
        most = np.broadcast_to(most, want.shape)
        error = np.abs(got.astype(float) - want)[np.isfinite(most)]
        assert np.all(error <= most[np.isfinite(most)]), model.name
        assert error.size == 0 or error.mean() <= mean, model.name


def build_case(case, seed):
    """A net of one of the importer's cases, and the outputs of its runs."""
    net = Net.seeded(seed)
    known = case.build(net)
    for code in net.model.operatorCodes:
        code.version = VERSIONS.get(code.builtinCode, code.version)
    return net, run_litert(net) if known is None else [*map(np.asarray, known)], known is not None


def assert_case_gives(case, net, outputs, expected):
    steps = max(case.tolerances.get("steps", 0), case.tolerances.get("cpu_steps", 1))
    for index, got, want in zip(net.graph.outputs * net.runs, outputs, expected, strict=True):
        tensor = net.graph.tensors[index]
        bound = steps if tensor.quantization else 0
        assert_close(got, want, bound, case.tolerances.get("rtol", 1e-5), f"{case}: {tensor.name}")


def bucketize(net, x):
    """A node that is always left to LiteRT."""
    settings = options("Bucketize", boundaries=[-1.0, 0.0, 2.0])
    return net.apply("BUCKETIZE", [x], settings, like=("int32", None))


def negated_sum():
    net = Net.seeded(0)
    total = net.apply("ADD", [net.feed(np.float32([1, 2])), net.feed(np.float32([10, 20]))])
    net.output(net.apply("NEG", [total]))
    return net
