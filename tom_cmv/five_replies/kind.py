"""The facts about the five-replies task that shared code needs."""

from operator import itemgetter
from pathlib import Path

from tom_cmv.prompts.kind import Kind

FIVE_REPLIES = Kind(
    name="five_replies",
    version=3,
    unit="post",
    table="posts",
    template=Path(__file__).with_name("prompt.txt"),
    target=itemgetter("references"),
)
