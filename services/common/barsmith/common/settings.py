"""What the environment says about where data and services are."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

import platformdirs

from barsmith.common.errors import invalid

SERVICES = ("corpus", "rhyme", "lm", "generator", "evaluator")


@dataclass(frozen=True)
class Settings:
    home: str
    """A folder or an fsspec URI: where corpora and models live."""
    addresses: Mapping[str, str] = field(default_factory=dict)
    """The address of each service that runs elsewhere."""
    threads: int = 1
    """How many cores a model may use."""

    @classmethod
    def from_environment(cls, *, server: str | None = None, home: str | None = None) -> "Settings":
        """`server` beats BARSMITH_<SERVICE>_SERVER, which beats BARSMITH_SERVER."""
        variable = os.environ.get
        addresses = {
            name: address
            for name in SERVICES
            if (address := server or variable(f"BARSMITH_{name.upper()}_SERVER") or variable("BARSMITH_SERVER"))
        }
        threads = variable("BARSMITH_THREADS") or str(_usable_cores())
        if not threads.isdecimal() or int(threads) < 1:
            raise invalid("BARSMITH_THREADS", f"must be a positive whole number, not {threads!r}")
        return cls(
            home=home or variable("BARSMITH_HOME") or platformdirs.user_data_dir("barsmith"),
            addresses=addresses,
            threads=int(threads),
        )


def _usable_cores() -> int:
    # Past eight, a small model's step is all synchronisation.
    return min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
