"""The user's own pronunciations. They stay with the client, and travel with each request."""

import json
from pathlib import Path

import platformdirs

from barsmith.common.errors import DataLoss, FailedPrecondition
from barsmith.common.files import replacing

_FORMAT = 1


class SavedPronunciations:
    def __init__(self, home: str) -> None:
        # A store behind a URI is shared, and these are one user's.
        folder = platformdirs.user_data_path("barsmith") if "://" in home else Path(home).expanduser()
        self.path = folder / "pronunciations.json"

    def read(self) -> dict[str, str]:
        try:
            saved = json.loads(self.path.read_bytes())
            if saved["format"] > _FORMAT:
                raise FailedPrecondition(f"{self.path} is from a newer barsmith: upgrade barsmith")
            return {word: " ".join(phones.split()) for word, phones in saved["words"].items()}
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise DataLoss(f"{self.path} is not a list of pronunciations: mend or remove it") from None

    def write(self, words: dict[str, str]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as draft:
            draft.write_text(json.dumps({"format": _FORMAT, "words": words}, indent=1, sort_keys=True))
