"""Our schema against LiteRT's: every field's id, type and default, and every enumerator."""

import re

import pytest
from ai_edge_litert import schema_py_generated as theirs
from support.command import ROOT

SOURCE = re.sub("//.*", "", (ROOT / "src/formats/tflite/schema.fbs").read_text())
TABLES = dict(re.findall(r"table (\w+) {(.*?)}", SOURCE, re.DOTALL))
ENUMS = {
    name: (stored or "union", body)
    for name, stored, body in re.findall(r"(?:enum|union) (\w+)(?: : (\w+))? {([^}]*)}", SOURCE)
}
THEIR_NAMES = {
    "Activation": "ActivationFunctionType",
    "Combiner": "CombinerType",
    "LSTMKernel": "LSTMKernelType",
    "WindowFunction": "ReduceWindowFunction",
}
SLOTS = {
    "bool": "Bool",
    "byte": "Int8",
    "int": "Int32",
    "uint": "Uint32",
    "long": "Int64",
    "ulong": "Uint64",
    "float": "Float32",
}


class SlotReader:
    """In place of a builder, it notes where LiteRT's generated code would put a field."""

    def __getattr__(self, call):
        kind = call.removeprefix("Prepend").removesuffix("Slot")
        return lambda slot, _value, default: setattr(self, "seen", (slot, kind, default))


def their_fields(table):
    fields = {}
    for name, add in vars(theirs).items():
        if name.startswith(f"{table}Add"):
            add(reader := SlotReader(), 0)
            slot, kind, default = reader.seen
            fields[slot] = (name.removeprefix(f"{table}Add").lower(), kind, default)
    return fields


def our_fields(table):
    """In the order of their ids, each with whether it is deprecated."""
    pattern = r"(\w+): (\S+?)(?: = (\w+))?( \(deprecated\))?;"
    for name, type_name, default, deprecated in re.findall(pattern, TABLES[table]):
        name = name.replace("_", "")
        stored = ENUMS.get(type_name, [type_name])[0]
        if stored == "union":
            yield (f"{name}type", "Uint8", 0), deprecated
        value = 1 if default == "true" else int(default or 0)
        yield (name, SLOTS.get(stored, "UOffsetTRelative"), value), deprecated


def our_enumerators(enum):
    value = 0 if ENUMS[enum][0] == "union" else -1
    for name, given in re.findall(r"(\w+)(?: = (\d+))?", ENUMS[enum][1]):
        value = int(given) if given else value + 1
        yield name, value


@pytest.mark.parametrize("table", TABLES)
def test_fields(table):
    expected = their_fields(table)
    fields = list(our_fields(table))
    assert hasattr(theirs, table)
    for slot, (field, deprecated) in enumerate(fields):
        if not deprecated:
            assert field == expected[slot]
    if table.endswith("Options"):
        assert len(fields) == max(expected) + 1


@pytest.mark.parametrize("enum", ENUMS)
def test_enumerators(enum):
    members = vars(getattr(theirs, THEIR_NAMES.get(enum, enum)))
    expected = {name: value for name, value in members.items() if not name.startswith("_")}
    ours = dict(our_enumerators(enum))
    if ENUMS[enum][0] == "union":
        assert ours.items() <= expected.items()
    else:
        assert ours == expected


def test_options_that_we_leave_out_are_empty_or_of_refused_operators():
    names = {*vars(theirs.BuiltinOptions), *vars(theirs.BuiltinOptions2)}
    lacking = {name for name in names if name not in TABLES and their_fields(name)}
    assert {name for name in lacking if not name.startswith("Stablehlo")} == {
        "CallOptions",
        "ConcatEmbeddingsOptions",
        "HashtableOptions",
        "SkipGramOptions",
    }
