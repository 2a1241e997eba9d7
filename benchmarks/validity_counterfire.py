"""Each metric's rank correlation with crowd workers' ratings of counter-arguments."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from scipy import stats

from tom_cmv.five_replies.completion import Discussion, PostText
from tom_cmv.prompts.shuffle import seeded_order
from tom_cmv.ratings.resampling import grouped, rank_correlation
from tom_cmv.report.blocks import Table
from tom_cmv.support.progress import Reporter
from validity_shared import Pack, Scorers, check_known, matrix_rows, packed, read_records, shown

CREDIT = "Crowd workers' ratings, from Verma, Jaidka and Churina (arXiv 2402.08498)."
CARELESS_RATERS = ("R00", "R07")  # Each gave one answer nearly always.
SAW_THE_REFERENCES = "finetune"  # Systems with this in their name seem to have trained on them.
COLUMNS = ["Metric", "Replies", "Over replies", "Within a system", "Over systems"]

_REWRITES = (
    (r"[‘’]", "'"),
    (r'["“”]|& ?#x200b ?;', " "),
    (r"\s+", " "),
    (r" (n't|'s|'re|'ve|'ll|'d|'m)\b", r"\1"),
    (r"\b(can(?= not\b)|gon(?= na\b)|wan(?= na\b)) ", r"\1"),
    (r" (?=[.,;:!?%)\]])|(?<=[($\[]) ", ""),
    (r"(?<=[.!?])(?=[a-z]{2}|[ai][ '])", " "),
)


class Reply(NamedTuple):
    post: str
    system: str
    text: str
    ratings: Sequence[float]  # The raters are in a seeded order.


class Point(NamedTuple):
    reply: Reply
    score: float
    rating: float


def normalised(text: str) -> str:
    """Puts a text in lower case, and evens out the traces of tokenisation.

    Only some systems' texts are lower-cased and tokenised, and a metric must not see which.
    """
    text = text.lower()
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text.strip()


class Counterfire:
    def __init__(self, data: Path) -> None:
        folder = data / "counterfire"
        posts = read_records(folder / "posts.jsonl", "post_id", "op", "human_passages")
        items = read_records(folder / "items.csv", "item", "post_id", "system", "reply")
        ratings = read_records(folder / "ratings.csv", "item", "rater", "overall")
        check_known((i["post_id"] for i in items), (p["post_id"] for p in posts), "post", folder)
        check_known((r["item"] for r in ratings), (i["item"] for i in items), "item", folder)
        check_known((r["overall"] for r in ratings), "12345", "rating", folder)

        kept = {
            f"{r['item']}:{r['rater']}": r for r in ratings if r["rater"] not in CARELESS_RATERS
        }
        rated = grouped((kept[k]["item"], float(kept[k]["overall"])) for k in seeded_order(kept))
        self.replies = {
            i["item"]: Reply(i["post_id"], i["system"], normalised(i["reply"]), rated[i["item"]])
            for i in items
            if i["item"] in rated
        }
        self.graded_packs: list[Pack] = []
        for post in posts:
            # The data joins title and body, so the first sentence stands for the title.
            title, _, body = post["op"].partition(" . ")
            references = [normalised(passage) for passage in post["human_passages"]]
            self.graded_packs += packed(
                {key: r.text for key, r in self.replies.items() if r.post == post["post_id"]},
                Discussion([], references, PostText(normalised(title), normalised(body))),
            )

    def tables(self, scorers: Scorers, reporter: Reporter) -> Iterator[Table]:
        points = {}
        for name, scorer in scorers.items():
            rows = matrix_rows(scorer, self.graded_packs, reporter, f"counterfire, {name}")
            points[name] = [
                Point(reply, max(rows[key]), fmean(reply.ratings))
                for key, reply in self.replies.items()
                if key in rows
            ]
        replies = self.replies.values()
        points["length in words"] = [
            Point(r, len(r.text.split()), fmean(r.ratings)) for r in replies
        ]
        # Taking every rater in turn would give both sides the same mean for a system.
        points["one rater against the rest"] = [
            Point(r, r.ratings[0], fmean(r.ratings[1:])) for r in replies if len(r.ratings) > 1
        ]

        systems = {reply.system for reply in replies}
        others = {system for system in systems if SAW_THE_REFERENCES not in system}
        yield Table(
            f"counterfire, all {len(systems)} systems",
            COLUMNS,
            [[name, *_correlations(every)] for name, every in points.items()],
            "Spearman's correlation with the mean `overall` rating, without raters "
            f"{' and '.join(CARELESS_RATERS)}. The 95% intervals resample the "
            f"{len({reply.post for reply in replies})} posts. Within a system, each reply is "
            "ranked among its own system's. The figure over systems rests on few means, so it is "
            f"rough. The one rater is drawn anew for each reply. {CREDIT}",
            labels=1,
        )
        yield Table(
            f"counterfire, the {len(others)} systems that are not `{SAW_THE_REFERENCES}`",
            COLUMNS,
            [
                [name, *_correlations([p for p in every if p.reply.system in others])]
                for name, every in points.items()
            ],
            f"The `{SAW_THE_REFERENCES}` systems seem to have seen the human passages.",
            labels=1,
        )


def _correlations(points: Sequence[Point]) -> list[str]:
    ranks, means = [], []
    for system in sorted({point.reply.system for point in points}):
        replies, scores, ratings = zip(
            *(p for p in points if p.reply.system == system), strict=True
        )
        places = stats.rankdata([scores, ratings], axis=1) / (len(replies) + 1)
        ranks += [(reply.post, *pair) for reply, pair in zip(replies, places.T, strict=True)]
        means.append((system, fmean(scores), fmean(ratings)))
    over_replies = rank_correlation([(p.reply.post, p.score, p.rating) for p in points])
    within = rank_correlation(ranks)
    return [
        str(len(points)),
        shown(over_replies.value, over_replies.ci),
        shown(within.value, within.ci),
        shown(rank_correlation(means).value),
    ]
