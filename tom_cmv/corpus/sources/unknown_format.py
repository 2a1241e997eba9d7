"""The error for a file that is readable but holds no posts or comments."""

from tom_cmv.support.errors import TomCmvError


class UnknownFormatError(TomCmvError):
    """In a folder or an archive, such a file is passed over."""

    def __init__(self, name: str, why: str) -> None:
        super().__init__(
            f"{name} holds no threads: {why}. Give Reddit's JSON, a ConvoKit corpus, a pair file, "
            "or a table with columns such as id, title, selftext, link_id, body and score."
        )
