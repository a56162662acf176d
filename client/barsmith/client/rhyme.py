"""`Client.rhyme`: the rhyme service."""

from barsmith.client.connection import Connection


class Rhyme:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
