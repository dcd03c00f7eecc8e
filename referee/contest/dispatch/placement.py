"""Which tasks each machine has. It does no I/O."""

from weakref import WeakKeyDictionary

from referee.contest.dispatch.job import Kind, Task
from referee.contest.dispatch.scheduler import HostView
from referee.play.tasks.executor import Executor, HostState


class Placement:
    def __init__(self) -> None:
        self._by_executor = WeakKeyDictionary[Executor, list[Task]]()

    def add(self, task: Task) -> None:
        if task.host:
            self._by_executor.setdefault(task.host.executor, []).append(task)

    def remove(self, task: Task) -> None:
        if task.host:
            self._by_executor[task.host.executor].remove(task)

    def on(self, executor: Executor) -> list[Task]:
        return self._by_executor.get(executor, [])

    def checks_on(self, executor: Executor) -> list[Task]:
        return [task for task in self.on(executor) if task.job.kind is Kind.CHECK]

    def blocks_on(self, host: HostState) -> list[Task]:
        tasks = self.on(host.executor)
        return [task for task in tasks if task.job.kind is Kind.MATCH and task.host is host]

    def view(self, host: HostState, all_jobs: int) -> HostView:
        """Describe a host to the scheduler. `all_jobs` counts the cores of every machine."""
        progress = games_in_play(host)
        given = {id: progress.get(id) for task in self.blocks_on(host) for id in task.ids}
        cores, memory = host.size
        return HostView(cores, memory, host.status, given, cores / all_jobs)


def games_in_play(host: HostState) -> dict[int, float]:
    """By id: the games done, of each match that has begun."""
    return {id: done for block in host.status.progress.values() for id, done in block.items()}
