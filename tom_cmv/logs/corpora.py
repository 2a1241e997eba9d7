"""Lets runs on different corpora be compared on the posts that are the same in both."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from tom_cmv.logs.post_facts import agree
from tom_cmv.logs.records import Run
from tom_cmv.support.progress import Reporter

CorpusKey = tuple[str, str]
Posts = dict[str, dict[str, Any]]


def corpus_key(run: Run) -> CorpusKey:
    return run.corpus["text_hash"], run.corpus["states_hash"]


def corpus_name(run: Run) -> str:
    return f"{run.corpus['name']} {'/'.join(str(digest)[:6] for digest in corpus_key(run))}"


def overlapping_corpora(runs: Sequence[Run]) -> set[frozenset[CorpusKey]]:
    """Each corpus by itself, and each two that have a post in common."""
    posts = _posts_by_corpus(runs)
    pairs = (frozenset((a, b)) for a, b in combinations(posts, 2) if _agreeing(posts[a], posts[b]))
    return {*(frozenset([key]) for key in posts), *pairs}


def with_differing_posts_apart(runs: Sequence[Run], reporter: Reporter) -> list[Run]:
    """Where corpora differ on a post, each version gets its own key, and so pairs with none."""
    posts, names = _posts_by_corpus(runs), {corpus_key(run): corpus_name(run) for run in runs}
    if len(posts) == 1:
        return list(runs)
    for a, b in combinations(posts, 2):
        same, unit = (
            _agreeing(posts[a], posts[b]),
            "pairs" if runs[0].kind == "changed_view" else "posts",
        )
        if a[0] == b[0] and same == len(posts[a].keys() & posts[b].keys()):
            continue  # This is one corpus, before and after its states were added.
        reporter.notice(
            f"The corpora {names[a]} and {names[b]} differ, so their runs are compared on the "
            f"{same:,} {unit} that are the same in both, of {len(posts[a]):,} and "
            f"{len(posts[b]):,}."
        )
    versions: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)

    def key_of(key: str, post: dict[str, Any]) -> str:
        number = next((n for n, version in enumerate(versions[key]) if agree(post, version)), None)
        if number is None:
            number = len(versions[key])
            versions[key].append(post)
        elif post["states_digest"]:  # From now on, this version has these states.
            versions[key][number] = post
        return f"{key}~{number}" if number else key

    keys = {
        corpus: {k: key_of(k, post) for k, post in by_key.items()}
        for corpus, by_key in posts.items()
    }
    return [_with_keys(run, keys[corpus_key(run)]) for run in runs]


def _posts_by_corpus(runs: Iterable[Run]) -> dict[CorpusKey, Posts]:
    posts: defaultdict[CorpusKey, Posts] = defaultdict(dict)
    for run in runs:
        posts[corpus_key(run)].update(run.posts)
    return posts


def _agreeing(a: Posts, b: Posts) -> int:
    return sum(agree(a[key], b[key]) for key in a.keys() & b.keys())


def _with_keys(run: Run, keys: dict[str, str]) -> Run:
    posts = {keys[key]: post for key, post in run.posts.items()}
    completions = [replace(c, post_id=keys[c.post_id]) for c in run.completions]
    return replace(run, posts=posts, completions=completions)
