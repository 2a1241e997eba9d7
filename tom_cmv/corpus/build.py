"""Builds a corpus: gathers threads and pairs, reads their mental states, and stores them."""

from collections.abc import Sequence
from pathlib import Path

from tom_cmv.corpus.gather import NoPostsError, gather_download, gather_files
from tom_cmv.corpus.held_out import held_out_marks, post_digest
from tom_cmv.corpus.labelling import posts_in, store_with_states
from tom_cmv.corpus.locate import open_corpus
from tom_cmv.corpus.manifest import Manifest, this_version
from tom_cmv.corpus.names import TEST_SET
from tom_cmv.corpus.narrowing import narrowed
from tom_cmv.corpus.request import Request
from tom_cmv.corpus.sources.archive import Archive
from tom_cmv.corpus.sources.reddit import Reddit
from tom_cmv.corpus.store import check_destination, write_corpus
from tom_cmv.corpus.window import Window
from tom_cmv.states.reader import StateReader
from tom_cmv.support.progress import Reporter


def build_corpus(
    request: Request, out: Path, reader: StateReader | None, reporter: Reporter
) -> Manifest:
    """Builds a corpus in `out` from files, a download or another corpus, and returns its manifest.

    With no `reader`, no mental states are labelled.
    """
    request = request.checked()
    check_destination(out)
    excluded = _marks_of(request.exclude)
    if request.corpus:
        return _from_corpus(request, excluded, reader, out, reporter)
    if request.files:
        contents = narrowed(gather_files(request, reporter), excluded, Window())
        return store_with_states(contents, reader, out, reporter)

    service_class = Reddit if request.source == "reddit" else Archive
    service = service_class(request, reporter)
    if reader:
        reader.load()  # A missing classifier should show before a long download.
    if service.steps.is_resumed:
        reporter.notice("Resuming the download that this command began earlier.")
    try:
        contents = narrowed(gather_download(service), excluded, Window())
    except NoPostsError:
        service.steps.discard()
        raise
    manifest = store_with_states(contents, reader, out, reporter)
    service.steps.discard()
    return manifest


def _from_corpus(
    request: Request, excluded: set[str], reader: StateReader | None, out: Path, reporter: Reporter
) -> Manifest:
    corpus = open_corpus(request.corpus)
    manifest = corpus.manifest
    contents = narrowed(corpus.contents(), excluded, request.window)
    made_by = manifest.classifiers, manifest.built_with
    if reader and made_by != (reader.classifiers, this_version()):
        return store_with_states(contents, reader, out, reporter)
    if manifest.has_states:
        why = (
            "The classifiers are the ones that made this corpus" if reader else "No classifier ran"
        )
        reporter.notice(f"{why}, so its states are kept.")
    return write_corpus(out, contents, manifest.classifiers)


def _marks_of(datasets: Sequence[str]) -> set[str]:
    """Returns the ids of these corpora's posts and the digests of their texts.

    The digests are needed because a file may have no real ids.
    """
    marks: set[str] = set()
    for dataset in datasets:
        if dataset == TEST_SET:  # These are known with no download.
            marks |= held_out_marks()
        else:
            corpus = open_corpus(dataset)
            for post_id, text in posts_in(corpus.posts, corpus.pairs):
                marks.add(post_id)
                marks.add(post_digest(*text))
    return marks
