"""Times `tom-cmv build` on real posts, with their mental states and without.

python benchmarks/states.py THREADS
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from measuring import measured
from tom_cmv.corpus.held_out import held_out_posts
from tom_cmv.corpus.store import read_corpus


@click.command()
@click.argument("threads", type=click.Path(exists=True))
def main(threads: str) -> None:
    with TemporaryDirectory() as name:
        home, out = Path(name, "home"), Path(name, "corpus")
        bare = measured(home, "build", threads, "--no-states", "--out", out)
        whole = measured(home, "build", threads, "--out", out)
        shipped = {post.id for post in held_out_posts().values()}
        posts = {post.id for post in read_corpus(out).posts} - shipped
    print(
        f"{len(posts)} posts whose states do not ship: {whole.seconds:.0f} s and "
        f"{whole.gigabytes:.1f} GB, which is {whole.seconds / bare.seconds:.0f} times as long as "
        "with --no-states."
    )


if __name__ == "__main__":
    main()
