"""`Client.corpora`: the corpus service."""

from barsmith.client.connection import Connection


class Corpora:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
