"""Times umap-learn's full fit, after a warm-up: embedding.py FACTORS.npy OUT.npy default|new"""

import sys
import time

import numpy as np
from umap import UMAP

source, out, pipeline = sys.argv[1:]
Z, options = np.load(source), {"compatibility_layout": pipeline == "default"}
UMAP(**options).fit(Z[:12_000])
start = time.perf_counter()
points = UMAP(**options).fit_transform(Z)
print(time.perf_counter() - start)
np.save(out, points)
