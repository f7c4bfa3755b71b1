"""People counted on a square grid, for when there are too many to draw."""

import numpy as np

from core.base import Floats, Ints
from core.kernels import kernel


@kernel
def cells_of(points: Floats, side: int, x: float, y: float, reach: float) -> Ints:
    """Numbered from the top left of the square round a centre. A point beyond it gets a cell at its edge."""
    cells = np.empty(len(points), dtype=np.uint16)
    scale, first, last = np.float32(side / (2 * reach)), np.float32(0), np.float32(side - 1)
    left, top = np.float32(x - reach), np.float32(y + reach)
    for i in range(len(points)):
        across = min(max((points[i, 0] - left) * scale, first), last)
        down = min(max((top - points[i, 1]) * scale, first), last)
        cells[i] = np.int32(down) * np.int32(side) + np.int32(across)
    return cells


@kernel
def tally(cells: Ints, layer: Ints, layers: int, side: int) -> Floats:
    """Shape (layers, side, side)."""
    counts = np.zeros((layers, side * side), dtype=np.float32)
    for i in range(len(cells)):
        counts[layer[i], cells[i]] += np.float32(1)
    return counts.reshape(layers, side, side)
