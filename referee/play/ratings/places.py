"""The best and the worst place that each bot may truly have.

Each bot is tested against every other, with Holm's correction for that many tests. This is the
marginal confidence set of Mogstad, Romano, Shaikh and Wilhelm, "Inference for Ranks with
Applications to Mobility across Neighbourhoods and Academic Achievement across Countries",
Review of Economic Studies 91(1), 2024.
"""

from statistics import NormalDist

import numpy as np

from referee.play.ratings.elo import Fit, Integers

_ALPHA = 0.05


def place_ranges(fit: Fit) -> tuple[Integers, Integers]:
    """Find each bot's best and worst place, which bound its true one at least 95 times in 100."""
    bots, variances = len(fit.abilities), np.diag(fit.covariance)
    errors = np.sqrt(np.maximum(np.add.outer(variances, variances) - 2 * fit.covariance, 1e-12))
    leads = np.subtract.outer(fit.abilities, fit.abilities) / errors
    clearest_first = np.take_along_axis(leads, np.argsort(-np.abs(leads))[:, :-1], axis=1)
    bars = [-NormalDist().inv_cdf(_ALPHA / 2 / tests) for tests in range(bots - 1, 0, -1)]
    is_shown = np.logical_and.accumulate(np.abs(clearest_first) > bars, axis=1)
    above, below = is_shown & (clearest_first < 0), is_shown & (clearest_first > 0)
    return 1 + above.sum(axis=1), bots - below.sum(axis=1)
