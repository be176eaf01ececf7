"""The thesis's results (H. Zhao, KIT dissertation, CC BY-SA 4.0)."""

import pandas as pd

ROUTING_FACTOR = 1.5
"""Routed area over device area. The thesis gives only the first, so this is assumed."""

PUBLISHED = pd.DataFrame(
    [
        ("acute_inflammation", 1.00, 165, 1.000, 1.000),
        ("balance_scale", 0.93, 269, 0.896, 0.881),
        ("breast_cancer_wisconsin", 0.96, 176, 0.966, 0.949),
        ("cardiotocography", 0.86, 238, 0.857, 0.794),
        ("energy_y1", 1.00, 228, 0.916, 0.866),
        ("energy_y2", 0.90, 188, 0.891, 0.866),
        ("iris", 0.94, 227, 0.923, 0.882),
        ("mammographic", 0.86, 213, 0.810, 0.764),
        ("pendigits", 0.49, 551, 0.559, 0.553),
        ("seeds", 0.88, 262, 0.851, 0.827),
        ("tic_tac_toe", 0.95, 199, 0.765, 0.716),
        ("vertebral_2", 0.81, 238, 0.794, 0.685),
        ("vertebral_3", 0.84, 238, 0.791, 0.734),
    ],
    # Evolution in Table 5.4, then in Table 4.5.
    columns=["set", "no variation", "routed_mm2", "5%", "10%"],
).set_index("set")

RECURRENT = pd.Series(
    {
        "cbf": 0.907,
        "distal_phalanx_tw": 0.654,
        "freezer_regular_train": 0.761,
        "freezer_small_train": 0.765,
        "gun_point_age_span": 0.682,
        "gun_point_male_versus_female": 0.891,
        "gun_point_old_versus_young": 1.000,
        "middle_phalanx_outline_age_group": 0.712,
        "mixed_shapes_regular_train": 0.503,
        "power_cons": 0.801,
        "proximal_phalanx_outline_correct": 0.743,
        "self_regulation_scp2": 0.782,
        "slope": 0.898,
        "smooth_subspace": 0.694,
        "symbols": 0.670,
    }
)
"""Its recurrent circuits, in Table 6.1."""
