"""The server's figures, in Prometheus's format."""

import time

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from referee.contest.dispatch.reports import Status

_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_GAUGES = {
    "submissions_waiting": "Uploads that wait for their check.",
    "matches_waiting": "Matches that wait to be played.",
    "matches_failed": "Matches that were set aside.",
    "workers": "Workers that are alive.",
}


class Metrics:
    """No label holds a name, so an organiser of one course learns nothing of another."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "arena_requests", "Requests that were answered.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "arena_request_seconds",
            "How long answers took.",
            ["route"],
            registry=registry,
            buckets=_BUCKETS,
        )
        self._gauges = {
            name: Gauge(f"arena_{name}", meaning, registry=registry)
            for name, meaning in _GAUGES.items()
        }

    def count_request(self, route: str, status: int, arrived: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(time.time() - arrived)

    def text(self, status: Status) -> bytes:
        figures = dict(status) | {"workers": len(status.workers)}
        for name, gauge in self._gauges.items():
            gauge.set(figures[name])
        return generate_latest(self._registry)
