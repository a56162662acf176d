"""Real `barsmith serve` processes on loopback."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace


@contextmanager
def serving(home, *arguments, env=None):
    """Gives the process, with the `address` and `metrics` that it announced."""
    command = [sys.executable, "-m", "barsmith.cli", "serve", "--port", "0", "--json", *arguments]
    environment = os.environ | {"BARSMITH_HOME": str(home)} | (env or {})
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        try:
            yield SimpleNamespace(process=process, **json.loads(process.stdout.readline()))
        finally:
            process.terminate()
            process.wait(timeout=60)
