"""What benchmarks share. A benchmark is a module with a docstring and `run(options) -> Markdown`."""

from dataclasses import dataclass
from pathlib import Path


class BenchmarkError(Exception):
    """Something is missing, a command failed, or the commands did different work."""


@dataclass(frozen=True)
class Options:
    peers: Path | None = None
    repeats: int | None = None
    quick: bool = False

    def size(self, full: int, *, quick: int) -> int:
        return quick if self.quick else full
