"""Fit the models that are shipped: fit_models.py [RULES]. Each ruleset takes about half an hour."""

import sys

from arena_sdk import load_rules
from referee.play.models import catalogue
from referee.play.models.fitting import fit_models

# By the largest table that the models serve.
PLAYS = {2: 30_000_000, 6: 56_000_000}


def main() -> None:
    for name in sys.argv[1:] or catalogue.SHIPPED_RULES:
        for tables in reversed(catalogue.SHIPPED_TABLES):
            fitted = fit_models(load_rules(name), tables, PLAYS[max(tables)], 99, show_progress)
            catalogue.shipped_files(name, tables).write(fitted.reference, fitted.luck)
            for trial in fitted.trials:
                print(name, trial, flush=True)


def show_progress(done: float) -> None:
    print(f"{done:.0%}", end="\r", file=sys.stderr)


if __name__ == "__main__":
    main()
