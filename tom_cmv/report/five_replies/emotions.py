"""The replies' emotions by the post's sentiment: our reading of the paper's Table 3."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from tom_cmv.report.blocks import ABSENT, Caution, Section, Table, p_value, share
from tom_cmv.report.five_replies.control_replies import Posts
from tom_cmv.results.sharing import without_places
from tom_cmv.results.table import Study
from tom_cmv.states.emotion import SENTIMENTS
from tom_cmv.states.reader import top_emotions
from tom_cmv.statistics import ALPHA, equal_means_p, holm, weighted_mean
from tom_cmv.support.errors import ModelUnavailableError
from tom_cmv.support.progress import Reporter

TITLE = "The replies' emotions"
EMOTIONS_SHOWN = 5
CHARACTERS_READ = 2500  # Only a model that loops writes a reply of this length.
READING = (
    "The paper's Table 3 gives signed p-values, and does not say what was tested. We read it so: "
    "each reply takes its top GoEmotions label from tom-cmv's classifier, and each post the share "
    "of its replies with that label. Welch's t-test sets the posts of one sentiment against all "
    "other posts. A cell gives their mean share, whether that is more (+) or less (−) than the "
    "others', and p; * marks what survives Holm's correction in a source. Each source shows "
    f"its {EMOTIONS_SHOWN} commonest emotions."
)


def emotions(study: Study, keys: Sequence[str], reporter: Reporter) -> Section:
    """Returns the section on the replies' commonest emotions, by the sentiment of their post.

    It runs the emotion classifier on people's and models' replies to the posts in `keys`.
    """
    posts = {key: study.items[key] for key in keys}
    if not any(post["sentiment"] for post in posts.values()):
        return Section(TITLE, [])  # The corpus was built without states.
    sources = {"people": [(key, text) for key, p in posts.items() for text in p["references"]]}
    for cell in study.plainest_cells:
        sources[f"{study.full_names[cell.model]}, under {cell.condition}"] = [
            (row.item, text[:CHARACTERS_READ])
            for row in study.answers[cell].itertuples()
            for text in row.outputs
            if row.item in posts
        ]
    try:
        emotion_of = top_emotions(
            [text for replies in sources.values() for _, text in replies], reporter
        )
    except ModelUnavailableError as error:
        text = f"The replies' emotions are left out. {error.message}"
        reporter.notice(text)
        return Section(TITLE, [Caution(without_places(text))])

    records, rows = [], []
    for source, replies in sources.items():
        by_post: dict[str, list[str]] = {}
        for key, text in replies:
            by_post.setdefault(key, []).append(emotion_of[text])
        tests = _tests(by_post, posts)
        records += [{"source": source, **test} for test in tests]
        for emotion in dict.fromkeys(test["emotion"] for test in tests):
            cells = [_cell(test) for test in tests if test["emotion"] == emotion]
            rows.append([source, emotion, f"{len(by_post):,}", *cells])
    header = ["Source", "Emotion", "Posts", *(f"{name} posts" for name in SENTIMENTS)]
    title = "Share of replies with an emotion, by the post's sentiment (model-labelled)"
    return Section(TITLE, [Table(title, header, rows, READING)], {"reply_emotions": records})


def _tests(by_post: Mapping[str, Sequence[str]], posts: Posts) -> list[dict[str, Any]]:
    """Tests each common emotion's share in the posts of each sentiment against the other posts.

    The tests are Welch's t-tests, with Holm's correction over all of them.
    """
    tests: list[dict[str, Any]] = []
    commonest = Counter(label for labels in by_post.values() for label in labels)
    for emotion, _ in commonest.most_common(EMOTIONS_SHOWN):
        shares = {key: labels.count(emotion) / len(labels) for key, labels in by_post.items()}
        for sentiment in SENTIMENTS:
            inside = [s for key, s in shares.items() if posts[key]["sentiment"] == sentiment]
            outside = [s for key, s in shares.items() if posts[key]["sentiment"] != sentiment]
            tests.append(
                {
                    "emotion": emotion,
                    "sentiment": sentiment,
                    "posts": len(inside),
                    "share": fmean(inside) if inside else None,
                    "share_elsewhere": fmean(outside) if outside else None,
                    "p": _welch(inside, outside),
                }
            )
    adjusted = holm([test["p"] for test in tests])
    return [{**test, "p_family": p} for test, p in zip(tests, adjusted, strict=True)]


def _welch(inside: Sequence[float], outside: Sequence[float]) -> float | None:
    # A few posts that all lack a rare emotion have no variance, which would pass for certainty.
    if len(set(inside)) < 2 or len(set(outside)) < 2:
        return None
    return equal_means_p(map(weighted_mean, (inside, outside)), at_least=2)


def _cell(test: Mapping[str, Any]) -> str:
    if test["share"] is None:
        return ABSENT
    if test["p"] is None:
        return f"{share(test['share'])}\nno test: too little variation"
    sign = "+" if test["share"] >= test["share_elsewhere"] else "−"
    return f"{share(test['share'])} ({sign})\n{p_value(test['p'], test['p_family'] <= ALPHA)}"
