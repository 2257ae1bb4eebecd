"""Our schema against layout.py: flatc must find each field where Arm NN puts it."""

import itertools
import json
import subprocess

import pytest
from support.command import ROOT

from .encoding import SCALARS, encode, fields_of, member_table
from .layout import ENUMS, KINDS, TABLES

SCHEMA = ROOT / "src/formats/armnn/schema.fbs"


def decoded(folder, network, *flags):
    (folder / "file.bin").write_bytes(encode(network))
    flatc = ["flatc", "--json", "--strict-json", "--raw-binary", *flags, SCHEMA, "--", "file.bin"]
    subprocess.run(flatc, cwd=folder, check=True)
    return json.loads((folder / "file.json").read_text())


class Filler:
    """Gives each number of a table another value, and goes round the values of each enum."""

    def __init__(self, flag):
        self._flag = flag
        self._numbers = itertools.cycle(range(2, 100))
        self._names = {name: itertools.cycle(values) for name, (_, values) in ENUMS.items()}
        self.used = set()

    def value(self, type_name):
        if type_name in ENUMS:
            self.used.add((type_name, name := next(self._names[type_name])))
            return name
        if type_name in TABLES:
            return self.table(type_name)
        if type_name.startswith("["):
            return [self.value(type_name[1:-1]) for _ in range(2)]
        number = next(self._numbers)
        by_type = {
            "bool": True,
            "string": f"name {number}",
            "link": {"layer": number, "slot": number + 1},
            "float": number + 0.5,
            "uint": 2**31 + number,
            "long": -(2**40) - number,
        }
        return by_type.get(type_name, -number)

    def table(self, table):
        """Only one flag of a table departs from its default, which tells it from the others."""
        values, flags = {}, itertools.count()
        for name, field in fields_of(table).items():
            if field.type == "union":
                values[name] = self.table(member_table(name, values[f"{name}_type"]))
            elif field.type == "bool":
                values[name] = bool(field.default) != (next(flags) == self._flag)
            else:
                values[name] = self.value(field.type)
        return values


def assert_holds(found, written, where=""):
    if isinstance(written, dict):
        for name, value in written.items():
            assert_holds(found[name], value, f"{where}.{name}")
    elif isinstance(written, list):
        for index, pair in enumerate(zip(found, written, strict=True)):
            assert_holds(*pair, f"{where}[{index}]")
    else:
        assert found == written, where


def test_every_field_and_enumerator_has_its_number(tmp_path):
    used = set()
    most_flags, most_values = 5, 13
    for flag in range(most_flags):
        filler = Filler(flag)
        network = filler.table("Network")
        network["layers"] = [filler.table("Entry") for _ in KINDS]
        network["layers"] += [
            {"layer_type": kind, "layer": {"options": filler.table(f"{kind}Options")}}
            for kind in KINDS
            if flag == 0 and f"{kind}Options" in TABLES
            for _ in range(most_values)
        ]
        assert_holds(decoded(tmp_path, network, "--defaults-json"), network)
        used |= filler.used
    assert used == {(name, value) for name, (_, values) in ENUMS.items() for value in values}


def test_every_option_has_its_default(tmp_path):
    kinds = [kind for kind in KINDS if f"{kind}Options" in TABLES]
    layers = [{"layer_type": kind, "layer": {"options": {}}} for kind in kinds]
    layers.append({"layer_type": "Constant", "layer": {"value": {"type": {}}}})
    *found, constant = decoded(tmp_path, {"layers": layers}, "--defaults-json")["layers"]
    tables = {f"{entry['layer_type']}Options": entry["layer"]["options"] for entry in found}
    tables["TensorType"] = constant["layer"]["value"]["type"]
    for table, values in tables.items():
        for name, field in fields_of(table).items():
            if field.type in ENUMS:
                assert ENUMS[field.type][1][values[name]] == field.default, (table, name)
            elif field.type in SCALARS:  # flatc prints 6 decimals.
                assert float(values[name]) == pytest.approx(field.default, abs=1e-6), (table, name)
