"""Shapes and arrays that are given with their channels last, in a layer's own layout."""

import numpy as np


def has_channels_first(layout):
    return layout[1] == "C"


def laid_out(layout, batch, *sizes):
    return (batch, sizes[-1], *sizes[:-1]) if has_channels_first(layout) else (batch, *sizes)


def channels_last(layout, values):
    return np.moveaxis(values, 1, -1) if has_channels_first(layout) else values


def in_layout(layout, values):
    return np.moveaxis(values, -1, 1) if has_channels_first(layout) else values


def lists(rows):
    return [{"values": row} for row in rows]
