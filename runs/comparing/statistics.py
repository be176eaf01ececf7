"""Paired statistics. Runs with the same seed share a split and a start, so their difference is what counts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from hardware.arrays import Floats


def paired_summary(runs: pd.DataFrame, metrics: Sequence[str], baseline: str) -> pd.DataFrame:
    """Return a row per metric and variant, with its difference from the baseline over the seeds that both have."""
    rows = []
    for metric in metrics:
        by_seed = runs.pivot(index="seed", columns="variant", values=metric).astype(float)
        for variant in runs["variant"].unique():
            own = by_seed[variant].dropna()
            row = {"metric": metric, "variant": variant, "runs": len(own), "mean": own.mean(), "std": own.std()}
            changes = (own - by_seed[baseline]).dropna().to_numpy() if variant != baseline else np.zeros(0)
            rows.append(row | dict(zip(("difference", "ci_low", "ci_high", "p"), _paired_t(changes), strict=True)))
    table = pd.DataFrame(rows).set_index(["metric", "variant"])
    tested = table["p"].notna()
    table.loc[tested, "p_holm"] = holm(table["p"][tested].to_numpy())
    return table


def _paired_t(changes: Floats) -> tuple[float, float, float, float]:
    """Return the mean, its 95% interval and the two-sided p. Changes that are all equal get the sign test's p."""
    if len(changes) < 2:
        return float(changes[0]) if len(changes) else np.nan, np.nan, np.nan, np.nan
    mean = float(changes.mean())
    if np.ptp(changes) <= 1e-9 * np.abs(changes).max():
        return mean, mean, mean, 0.5 ** (len(changes) - 1) if mean else 1.0
    test = stats.ttest_1samp(changes, 0)
    low, high = test.confidence_interval()
    return mean, low, high, test.pvalue


def holm(p: Floats) -> Floats:
    """Return p-values corrected for their number, by Holm's step-down method."""
    order, corrected = p.argsort(), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return corrected
