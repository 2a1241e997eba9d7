"""Labels the posts of Tan et al.'s held-out pair file, for the states that the package ships.

    python dataset_builder/label_held_out.py heldout_pair_data.jsonlist.bz2

It takes about 20 minutes on two cores. Posts that the output already has are not labelled again,
so the same command resumes.
"""

from collections.abc import Iterable
from pathlib import Path

import click

from tom_cmv.corpus.cleaning import clean_body, clean_text
from tom_cmv.corpus.held_out import (
    STATES_FILE,
    HeldOutPost,
    held_out_posts,
    post_digest,
    whole_text,
)
from tom_cmv.corpus.labelling import POSTS_AT_ONCE
from tom_cmv.corpus.records import Submission
from tom_cmv.corpus.sources.files import read_files
from tom_cmv.states.reader import StateReader
from tom_cmv.support.progress import ProgressDisplay
from tom_cmv.support.whole_files import replace_all
from tom_cmv.tabular.damage import Damage


@click.command(help=__doc__)
@click.argument("pair_file", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=Path, default=STATES_FILE)
def main(pair_file: Path, out: Path) -> None:
    reader = StateReader()
    with ProgressDisplay() as display:
        texts = {
            record.id: (clean_text(record.title), clean_body(record.body))
            for record in read_files([pair_file], Damage(), display, False, False)
            if isinstance(record, Submission)
        }
        labelled = {
            post.id: post
            for post in (held_out_posts(out).values() if out.exists() else ())
            if post.id in texts
            and post.digest == post_digest(*texts[post.id])
            and post.classifiers == reader.classifiers
        }
        waiting = sorted(texts.keys() - labelled.keys())
        for start in range(0, len(waiting), POSTS_AT_ONCE):
            batch = {key: texts[key] for key in waiting[start : start + POSTS_AT_ONCE]}
            labelled |= {post.id: post for post in _label(batch, reader)}
            lines = (labelled[key].model_dump_json() + "\n" for key in sorted(labelled))
            replace_all({out: "".join(lines).encode()})
            display.progress("Mental states", len(labelled), len(texts))
    print(f"{out} has {len(labelled)} posts, of which {len(waiting)} were labelled now.")


def _label(texts: dict[str, tuple[str, str]], reader: StateReader) -> Iterable[HeldOutPost]:
    for (key, text), states in zip(texts.items(), reader.read_many([*texts.values()]), strict=True):
        spans = {
            name: [_span(phrase, whole_text(*text)) for phrase in getattr(states, name)]
            for name in ("emotion_phrases", "intent_phrases")
        }
        about = {"id": key, "digest": post_digest(*text), "classifiers": reader.classifiers}
        yield HeldOutPost.model_validate(about | vars(states) | spans)


def _span(phrase: str, text: str) -> tuple[int, int]:
    start = text.index(phrase)
    return start, start + len(phrase)


if __name__ == "__main__":
    main()
