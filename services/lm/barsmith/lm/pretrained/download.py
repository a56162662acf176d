"""Fetching the default model from Hugging Face. Nothing else is ever downloaded."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from tqdm import tqdm

from barsmith.common.errors import FailedPrecondition

_REVISION = "a10cc1512eabd3dde888204e902eca88bddb4951"
_SECONDS_TO_ANSWER = 60
_OFFLINE = (
    "Without it you can still use `barsmith analyze`, `rhymes`, `pronounce`, `evaluate` and `corpus`, and write"
    " with a model of your own: `barsmith train ngram --corpus starter --name mine`, then"
    " `barsmith generate --model mine`."
)


def download(repository: str, on_bytes: Callable[[int, int], None]) -> Path:
    """The checkpoint's folder in Hugging Face's cache, which needs no network once it is whole."""

    class Reporter(tqdm):  # type: ignore[type-arg]
        furthest = 0  # some transfers keep two bars

        def __init__(self, *args: Any, **settings: Any) -> None:
            settings.update(file=io.StringIO(), disable=False)
            super().__init__(*args, **settings)

        def display(self, *args: Any, **settings: Any) -> bool:
            Reporter.furthest = max(Reporter.furthest, int(self.n))
            on_bytes(Reporter.furthest, max(Reporter.furthest, int(self.total or 0)))
            return True

    bars: dict[str, Any] = {"config.json": _Silent, "tokenizer.json": _Silent, "model.safetensors": Reporter}
    try:
        for file, bar in bars.items():
            path = try_to_load_from_cache(repository, file, revision=_REVISION)
            if not isinstance(path, str):
                # With no network this fails at once, where a download would retry for half a minute.
                get_hf_file_metadata(hf_hub_url(repository, file, revision=_REVISION), timeout=_SECONDS_TO_ANSWER)
                path = hf_hub_download(repository, file, revision=_REVISION, tqdm_class=bar)
        return Path(str(path)).parent
    except Exception as failure:  # the hub's transports share no base class
        if isinstance(failure, OSError) and failure.errno and failure.filename:
            raise
        raise FailedPrecondition(
            f"the default model ({repository}) is not on this machine, and it could not be downloaded from"
            f" huggingface.co ({type(failure.__cause__ or failure).__name__}). Check the network and try again."
            f" {_OFFLINE}",
            reason="MODEL_NOT_DOWNLOADED",
        ) from failure


class _Silent(tqdm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **settings: Any) -> None:
        settings.update(disable=True)
        super().__init__(*args, **settings)
