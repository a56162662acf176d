"""The typed Python API of barsmith. Results are the protobuf messages of `barsmith.v1`."""

from barsmith.client.client import Client
from barsmith.client.corpus_uploads import Upload
from barsmith.common.errors import (
    Aborted,
    BarsmithError,
    DataLoss,
    DeadlineExceeded,
    FailedPrecondition,
    InvalidArgument,
    NotFound,
    ResourceExhausted,
    Unavailable,
)

__all__ = [
    "Aborted",
    "BarsmithError",
    "Client",
    "DataLoss",
    "DeadlineExceeded",
    "FailedPrecondition",
    "InvalidArgument",
    "NotFound",
    "ResourceExhausted",
    "Unavailable",
    "Upload",
]
