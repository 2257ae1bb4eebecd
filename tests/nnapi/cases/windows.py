"""Sliding windows. All pairs here are (height, width), and all differ so that a swap shows."""

import numpy as np

PADDINGS = ["explicit", "same", "valid"]
STRIDES = (2, 3)
EXPLICIT = ((1, 2), (0, 1))


def same_pads(size, span, stride):
    total = max(0, (-(-size // stride) - 1) * stride + span - size)
    return total // 2, total - total // 2


def pads_for(padding, sizes, spans):
    if padding == "same":
        return tuple(map(same_pads, sizes, spans, STRIDES))
    return EXPLICIT if padding == "explicit" else ((0, 0), (0, 0))


def window_inputs(padding):
    pads = [*EXPLICIT[1], *EXPLICIT[0]] if padding == "explicit" else [1 + (padding == "valid")]
    return [*pads, *STRIDES[::-1]]


def windows(image, kernel, padding, dilations=(1, 1), fill=0.0):
    """As [batch, height, width, channels, kernel height, kernel width]."""
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(kernel, dilations, strict=True)]
    pads = pads_for(padding, image.shape[1:3], spans)
    padded = np.pad(image, [(0, 0), *pads, (0, 0)], constant_values=fill)
    view = np.lib.stride_tricks.sliding_window_view(padded, spans, axis=(1, 2))
    return view[:, :: STRIDES[0], :: STRIDES[1], :, :: dilations[0], :: dilations[1]]
