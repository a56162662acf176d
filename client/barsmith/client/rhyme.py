"""`Client.rhyme`: the rhyme service."""

from barsmith.client.connection import Connection
from barsmith.client.overrides import SavedPronunciations
from barsmith.v1.common_pb2 import PronunciationOverride


class Rhyme:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._saved = SavedPronunciations(connection.settings.home)

    def overrides(self) -> list[PronunciationOverride]:
        """The user's saved pronunciations."""
        return [
            PronunciationOverride(word=word, phones=phones) for word, phones in self._saved.read().items()
        ]
