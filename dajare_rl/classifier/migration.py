"""Convert the default network's weights of formats 1 and 2 into those of format 3."""

import numpy as np

from dajare_rl.classifier.features import ECHO_FEATURES, UNLIKELY, Arrays
from dajare_rl.classifier.window_cpdn import SHAPES

_VETO = 100.0


def upgrade(old: Arrays) -> Arrays:
    """Today's network holds the old one in its first units, so all that is new gets a weight of zero.

    The old network never saw what its rules refused. One spare unit in each layer now refuses that for it.
    """
    old = {"words": np.zeros((0, 0), np.float32)} | old | {"features.weight": old["features.weight"][:ECHO_FEATURES]}
    new = {name: np.zeros(shape, np.float32) for name, shape in SHAPES.items()}
    for name, weight in old.items():
        new[name][tuple(map(slice, weight.shape))] = weight
    spare_row, spare_unit = old["hidden.weight"].shape
    new["features.weight"][UNLIKELY, len(old["features.bias"])] = 1
    new["hidden.weight"][spare_row, spare_unit] = 1
    new["output.weight"][spare_unit] = -_VETO
    return new
