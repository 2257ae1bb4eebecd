"""Nested dicts to a FlatBuffer, by the tables of layout.py, and a little of the way back."""

import functools
from typing import NamedTuple

import flatbuffers
import numpy as np
from flatbuffers import number_types

from .layout import ENUMS, KINDS, TABLES

SCALARS = {
    "bool": number_types.BoolFlags,
    "byte": number_types.Int8Flags,
    "ubyte": number_types.Uint8Flags,
    "short": number_types.Int16Flags,
    "int": number_types.Int32Flags,
    "uint": number_types.Uint32Flags,
    "long": number_types.Int64Flags,
    "float": number_types.Float32Flags,
}


class Field(NamedTuple):
    id: int
    type: str
    default: float


@functools.cache
def fields_of(table):
    fields = {}
    for position, word in enumerate(TABLES[table].split()):
        name, type_name, *default = word.replace("=", ":").split(":")
        if default and type_name in ENUMS:
            default = [ENUMS[type_name][1][default[0]]]
        fields[name] = Field(position, type_name, float(default[0]) if default else 0)
    return fields


def member_table(union, member):
    return f"{member}Layer" if union == "layer" else member


def add_object(builder, type_name, value):
    if type_name == "string":
        return builder.CreateString(value)
    if type_name in TABLES:
        return add_table(builder, type_name, value)
    element = type_name.strip("[]")
    if element in SCALARS:
        dtype = number_types.to_numpy_type(SCALARS[element])
        return builder.CreateNumpyVector(np.asarray(value, dtype))
    offsets = [add_table(builder, element, each) for each in value]
    builder.StartVector(4, len(offsets), 4)
    for offset in reversed(offsets):
        builder.PrependUOffsetTRelative(offset)
    return builder.EndVector()


def add_table(builder, table, values):
    """As Arm NN does, it leaves out a scalar that has its default."""
    fields = fields_of(table)
    offsets = {}
    for name, value in values.items():
        type_name = fields[name].type
        if type_name == "union":
            type_name = member_table(name, values[f"{name}_type"])
        if type_name not in (*SCALARS, *ENUMS, "link"):
            offsets[name] = add_object(builder, type_name, value)
    builder.StartObject(len(fields))
    for name, value in values.items():
        slot, type_name, default = fields[name]
        if name in offsets:
            builder.PrependUOffsetTRelativeSlot(slot, offsets[name], 0)
        elif type_name == "link":
            builder.PrependUint32(value["slot"])
            builder.PrependUint32(value["layer"])
            builder.PrependStructSlot(slot, builder.Offset(), 0)
        else:
            stored, names = ENUMS.get(type_name, (type_name, {}))
            flags = SCALARS[stored]
            number = flags.py_type(names.get(value, value))
            builder.PrependSlot(flags, slot, number, flags.py_type(default))
    return builder.EndObject()


def encode(network):
    """With no file identifier, which Arm NN does not write either."""
    builder = flatbuffers.Builder()
    builder.Finish(add_table(builder, "Network", network))
    return bytes(builder.Output())


def field_place(table, name_of_table, name):
    """0 for a field that is left out."""
    return table.Offset(4 + 2 * fields_of(name_of_table)[name].id)


def root_of(content):
    return flatbuffers.Table(content, int.from_bytes(content[:4], "little"))


def kinds_in(content):
    root, numbers = root_of(content), set()
    layers = field_place(root, "Network", "layers")
    for index in range(root.VectorLen(layers)):
        entry = flatbuffers.Table(content, root.Indirect(root.Vector(layers) + 4 * index))
        numbers.add(content[entry.Pos + field_place(entry, "Entry", "layer_type")])
    return {kind for kind, number in KINDS.items() if number in numbers}


def versions_in(content):
    root = root_of(content)
    place = root.Indirect(root.Pos + field_place(root, "Network", "versions"))
    versions = flatbuffers.Table(content, place)
    places = [field_place(versions, "Versions", name) for name in fields_of("Versions")]
    return tuple(each and content[place + each] for each in places)
