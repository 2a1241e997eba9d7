"""What a reader must know before trusting a study's figures."""

from collections.abc import Iterator
from datetime import UTC, datetime

from tom_cmv.choices import task as changed_view
from tom_cmv.logs.naming import shown_model
from tom_cmv.logs.studies import Study
from tom_cmv.report.document import Caution

FEW_POSTS = 30
MOST_MODELS_KNOW_UP_TO = datetime(2025, 1, 1, tzinfo=UTC)
# The text hash of the 51 posts on which beyond_post was chosen among four variants.
_DEVELOPMENT_CORPUS = "b536618e6add"


def cautions(study: Study) -> Iterator[Caution]:
    for model, servers in study.servers.items():
        if len(servers) > 1:
            yield Caution(
                f"{model} was answered by {len(servers)} different servers, which its logs name. "
                "They share its rows, so if they ran different models, its means mix them and its "
                "gains compare them. Give each model its own name."
            )
    for column, signature in study.signatures.items():
        grader = shown_model(signature.grader or "")
        if any(run.model == grader and column in run.signatures for run in study.runs):
            yield Caution(f"{grader} graded itself on {column}, and may favour its own replies.")
    if study.corpus["model_written"]:
        yield Caution(
            "These threads are invented and model-written, to try the tool. Their scores say "
            "nothing about a model, so the paper's figures are left out."
        )
        return
    if study.kind == changed_view.KIND:
        yield from _age(study)
    if len({post["post_id"] for post in study.posts.values()}) < FEW_POSTS:
        yield Caution(f"With under {FEW_POSTS} posts, intervals and tests are rough.")
    if "beyond_post" in study.signatures and study.corpus["text_hash"].startswith(
        _DEVELOPMENT_CORPUS
    ):
        yield Caution("beyond_post was chosen on these very posts, so its figures are optimistic.")


def _age(study: Study) -> Iterator[Caution]:
    times = [pair["created_utc"] for pair in study.posts.values()]
    if old := sum(time is None or time < MOST_MODELS_KNOW_UP_TO.timestamp() for time in times):
        yield Caution(
            f"{old:,} of the {len(times):,} pairs are undated or from before "
            f"{MOST_MODELS_KNOW_UP_TO.year}, and so older than most models, which may have seen "
            "who won the delta. Build later ones with `tom-cmv build --after DATE`."
        )
