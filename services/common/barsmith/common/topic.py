"""The check on a topic, which the generator makes before a model is loaded and the model makes again."""

from barsmith.common.errors import check_size, invalid
from barsmith.v1.lm_pb2 import Model

MAX_TOPIC_CHARACTERS = 200


def check_topic(topic: str, model: Model) -> None:
    check_size("topic", len(topic), MAX_TOPIC_CHARACTERS, "characters")
    if topic.strip() and not model.follows_topic:
        raise invalid("topic", f"the model {model.name!r} cannot follow a topic; the model 'default' can")
