"""Memory from descriptors, and from descriptions."""

import mmap
import os
from ctypes import c_float, c_size_t, c_void_p

import numpy as np
import pytest

from .client import (
    Execution,
    Model,
    Result,
    addition,
    buffer_of,
    counted,
    library,
    operand_type,
    result_of,
)

READ, WRITE = mmap.PROT_READ, mmap.PROT_WRITE
X = np.arange(6, dtype=np.float32).reshape(2, 3)
ALWAYS = c_float(1)


def sizes(*values):
    return map(c_size_t, values)


WHOLE = tuple(sizes(0, 0))


def from_descriptor(descriptor, size, protection=READ | WRITE, offset=0):
    return library().create(
        "Memory_createFromFd", c_size_t(size), protection, descriptor, c_size_t(offset)
    )


def shared(values, protection=READ | WRITE, start=0):
    """A memory that holds these floats from `start` on, and our own view of them all."""
    with os.fdopen(os.memfd_create("nnapi"), "w+b", buffering=0) as file:
        file.write(np.float32(values).tobytes())
        view = np.frombuffer(mmap.mmap(file.fileno(), 0), np.float32)
        return from_descriptor(file.fileno(), view[start:].nbytes, protection, 4 * start), view


def described(inputs=(), outputs=(), shape=None):
    description = library().create("MemoryDesc_create")
    if shape:
        description.setDimensions(*counted(shape))
    for add_role, roles in (description.addInputRole, inputs), (description.addOutputRole, outputs):
        for role in roles:
            add_role(*role, ALWAYS)
    description.finish()
    return library().create("Memory_createFromDesc", description)


@pytest.mark.parametrize("start", [0, 1, mmap.PAGESIZE // 4])
def test_a_constant_an_input_and_an_output_in_one_file(start):
    memory, view = shared([0] * start + [1, 2, 10, 20, 0, 0, 0], start=start)
    model = Model()
    constant, x, y = (model.operand("float32", [2]) for _ in range(3))
    model.setOperandValueFromMemory(constant, memory, *sizes(0, 8))
    model.operation("ADD", [x, constant, model.constant(0)], [y])
    execution = Execution(model.complete([x], [y]).compile())
    execution.setInputFromMemory(0, None, memory, *sizes(8, 8))
    execution.setOutputFromMemory(0, None, memory, *sizes(16, 8))
    memory.free()
    model.free()
    execution.compute()
    assert view[start:].tolist() == [1, 2, 10, 20, 11, 22, 0]


def test_files_that_cannot_be_mapped(tmp_path):
    (tmp_path / "short").write_bytes(bytes(24))
    with (tmp_path / "short").open("rb") as file:
        for size, protection, offset in (
            (0, READ, 0),
            (25, READ, 0),
            (24, READ, 1),
            (8, READ, 2**64 - 4),
            (8, 4, 0),
        ):
            assert (
                result_of(from_descriptor, file.fileno(), size, protection, offset)
                == Result.BAD_DATA
            )
        assert result_of(from_descriptor, file.fileno(), 24, WRITE) == Result.UNMAPPABLE
    assert result_of(from_descriptor, -1, 24) == Result.BAD_DATA
    assert (
        result_of(library().create, "Memory_createFromAHardwareBuffer", c_void_p(8))
        == Result.UNMAPPABLE
    )


def test_ranges_and_protection():
    execution = Execution(addition().compile())
    (readable, _), (closed, _) = shared(range(7), READ), shared(range(7), 0)
    for memory, offset, length in (
        (readable, 8, 24),
        (readable, 2**64 - 4, 24),
        (readable, 0, 28),
        (closed, 0, 24),
    ):
        assert (
            result_of(execution.setInputFromMemory, 0, None, memory, *sizes(offset, length))
            == Result.BAD_DATA
        )
    assert (
        result_of(execution.setOutputFromMemory, 0, None, readable, *sizes(0, 24))
        == Result.BAD_DATA
    )
    assert result_of(shared(range(7))[0].copy, readable) == Result.BAD_DATA


def test_described_memory_carries_a_result_and_its_shape_to_the_next_execution():
    producer, consumer = addition(output_shape=()).compile(), addition(shape=[0, 0]).compile()
    memory = described([(consumer, 0), (consumer, 1)], [(producer, 0)])
    first, second = (
        Execution(producer, [X, X]),
        Execution(consumer, outputs=[total := np.zeros_like(X)]),
    )
    first.setOutputFromMemory(0, None, memory, *WHOLE)
    second.setInputFromMemory(0, None, memory, *WHOLE)
    second.setInputFromMemory(1, operand_type("float32", [2, 3]), memory, *WHOLE)
    second.setReusable(True)
    assert result_of(second.compute) == Result.OP_FAILED
    first.compute()
    second.compute()
    np.testing.assert_array_equal(total, 4 * X)

    failing = Execution(producer, [X, None])
    failing.setOutputFromMemory(0, None, memory, *WHOLE)
    assert result_of(failing.compute) == Result.BAD_DATA
    assert result_of(second.compute) == Result.OP_FAILED


def test_copies():
    fixed, open_shaped = addition().compile(), addition(shape=[0, 0]).compile()
    first, second = described([(fixed, 0)]), described([(open_shaped, 0)])
    (source, _), (target, view) = shared(X), shared(np.zeros(6))
    assert result_of(first.copy, target) == Result.BAD_DATA  # It was never written.
    assert result_of(source.copy, second) == Result.BAD_DATA  # It has no size yet.
    source.copy(first)
    first.copy(second)
    second.copy(target)
    np.testing.assert_array_equal(view, X.ravel())
    assert result_of(first.copy, described([(open_shaped, 0)], shape=[3, 2])) == Result.BAD_DATA
    assert result_of(shared(range(5))[0].copy, first) == Result.BAD_DATA
    assert result_of(first.copy, target) == Result.BAD_DATA  # The failure has left it unwritten.


def test_described_memory_keeps_to_its_roles():
    compilation = addition().compile()
    memory, execution = described([(compilation, 0)], [(compilation, 0)]), Execution(compilation)
    assert result_of(execution.setInputFromMemory, 1, None, memory, *WHOLE) == Result.BAD_DATA
    assert (
        result_of(execution.setInputFromMemory, 0, None, memory, *sizes(0, 24)) == Result.BAD_DATA
    )
    other = Execution(addition().compile())
    assert result_of(other.setInputFromMemory, 0, None, memory, *WHOLE) == Result.BAD_DATA
    model = Model()
    constant = model.operand("float32", [2, 3])
    assert (
        result_of(model.setOperandValueFromMemory, constant, memory, *sizes(0, 24))
        == Result.BAD_DATA
    )

    shared(X)[0].copy(memory)
    execution.setInputFromMemory(0, None, memory, *WHOLE)
    execution.setInput(1, None, *buffer_of(X))
    execution.setOutputFromMemory(0, None, memory, *WHOLE)
    assert result_of(execution.compute) == Result.BAD_DATA  # It would overwrite its own input.


def test_the_rules_of_a_description():
    compilation, description = addition().compile(), library().create("MemoryDesc_create")
    assert result_of(description.finish) == Result.BAD_DATA
    assert (
        result_of(description.addInputRole, addition().compilation(), 0, ALWAYS) == Result.BAD_STATE
    )
    assert result_of(library().create, "Memory_createFromDesc", description) == Result.BAD_STATE
    description.addInputRole(compilation, 0, ALWAYS)
    for role in (
        (compilation, 0, ALWAYS),
        (compilation, 2, ALWAYS),
        (compilation, 1, c_float(0)),
        (addition(shape=[6]).compile(), 0, ALWAYS),
    ):
        assert result_of(description.addInputRole, *role) == Result.BAD_DATA
    assert result_of(description.setDimensions, *counted([0, 4])) == Result.BAD_DATA
    assert result_of(described, [(compilation, 0)], shape=[0, 4]) == Result.BAD_DATA
    description.finish()
    assert result_of(description.finish) == Result.BAD_STATE
    assert result_of(description.addOutputRole, compilation, 0, ALWAYS) == Result.BAD_STATE
