"""The figures that Kennedy and Mendes (2002) print. None of them is ever used as a result."""

from math import inf, nan

import pandas as pd

FACTORS = ["k", "C", "sdk", "sdC"]
MEASURES = ["performance", "proportion", "iterations"]

# n counts each graph twice: with and without self.
APPENDIX = pd.DataFrame(
    [
        (3, 0, "high", "low", 40, 0.263, 0.97, 683.9),
        (3, 0, "low", "low", 164, 0.056, 0.976, 691.3),
        (3, 1, "high", "low", 80, 0.194, 0.930, 871.4),
        (3, 1, "low", "low", 178, 0.313, 0.954, 785.9),
        (5, 0, "high", "low", 40, -0.101, 0.960, 647.5),
        (5, 0, "low", "low", 78, -0.103, 0.956, 633),
        (5, 1, "high", "low", 40, -0.005, 0.950, 692),
        (5, 1, "low", "high", 66, -0.077, 0.945, 607.1),
        (5, 1, "low", "low", 150, -0.106, 0.948, 569.7),
        (5, 2, "high", "low", 40, -0.05, 0.955, 753.4),
        (5, 2, "low", "high", 40, 0.008, 0.945, 822.9),
        (5, 2, "low", "low", 40, -0.114, 0.960, 618.1),
        (5, 3, "high", "low", 36, 0.073, 0.928, 912.8),
        (5, 3, "low", "high", 2, 0.159, 1.000, 1789),
        (5, 3, "low", "low", 90, 0.027, 0.942, 842.9),
        (10, 0, "low", "low", 42, 0.022, 0.890, 1654.5),
        (10, 1, "high", "high", 24, -0.146, 0.917, 731.1),
        (10, 1, "high", "low", 44, -0.089, 0.936, 529.3),
        (10, 1, "low", "low", 80, -0.040, 0.902, 1077.5),
        (10, 2, "high", "high", 258, -0.034, 0.902, 1104.8),
        (10, 2, "high", "low", 22, -0.118, 0.900, 1314),
        (10, 2, "low", "high", 44, 0.013, 0.886, inf),
        (10, 2, "low", "low", 100, -0.078, 0.912, 674.9),
        (10, 3, "high", "low", 120, -0.056, 0.912, 706.8),
        (10, 3, "low", "low", 124, -0.097, 0.93871, 574.8),
        (10, 4, "high", "low", 40, -0.016, 0.905, 814.6),
        (10, 4, "low", "high", 44, 0.199, 0.90909, 1111.7),
        (10, 4, "low", "low", 260, -0.048, 0.90923, 941.5),
        (10, 6, "high", "low", 42, -0.009, 0.91429, 1239.3),
        (10, 6, "low", "low", 26, -0.006, 0.92308, 783.3),
        (10, 7, "high", "high", 44, -0.047, 0.91364, 741.7),
        (10, 7, "high", "low", 74, -0.033, 0.91892, 761.3),
        (10, 7, "low", "low", 94, -0.011, 0.92766, 706.8),
        (10, 8, "high", "high", 76, -0.012, 0.91579, 647.5),
        (10, 8, "high", "low", 44, 0.037, 0.91818, 643),
    ],
    columns=[*FACTORS, "n", *MEASURES],
)
GRAPHS_WITH_K_4 = 20
SMALLEST_RANKED_CELL = 40
SPECIAL_TRIALS = 20

TABLE_2 = pd.DataFrame(
    [(3, 0.197, 0.959, 739.5), (5, -0.055, 0.949, 670.6), (10, -0.035, 0.912, 792.8)],
    columns=["k", *MEASURES],
)
TABLE_3 = {
    ("performance", "proportion"): -0.497,
    ("performance", "iterations"): 0.695,
    ("proportion", "iterations"): -0.810,
}

# The share of variance of the weakest effect that the paper reports: F = 7.94 on (1, 2673).
WEAKEST_EFFECT = 7.94 / (7.94 + 2673)

# Section V. The paper does not say whether its star and pyramid had the self.
SPECIAL = pd.DataFrame(
    [
        ("von-neumann, self", -0.173, 0.98, nan, nan),
        ("pyramid, self", nan, nan, nan, 9),
        ("ring, no self", nan, nan, nan, 61),
        ("ring, self", nan, 0.94, 755.5, 64),
        ("gbest, self", nan, 0.85, 404.8, nan),
        ("star, self", 1.396, nan, nan, 69),
        ("gbest, no self", 0.234, 0.80, nan, 70),
    ],
    columns=["group", *MEASURES, "rank"],
)
