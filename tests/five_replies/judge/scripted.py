"""A scripted `same_point` grader, and a model whose replies it gives 0.6."""

import json

from inspect_ai.model import get_model

from tests import made_up
from tests.calls.provider import provider
from tests.support import numbered

GRADER = "openai-api/judge/model"


def data_in(request):
    prompt = request["messages"][0]["content"]
    return json.JSONDecoder().raw_decode(prompt, prompt.index('{\n "post"'))[0]


def matching(is_same):
    """A grader's answer, in which a reply and a comment match where `is_same` says so."""

    def answer(request):
        data = data_in(request)
        entries = [
            {
                "reply": reply["reply"],
                "main_point": "a point",
                "argues_against_view": True,
                "matches": [
                    {"reason": "both say *so*", "comment": comment["comment"]}
                    for comment in data["human_comments"]
                    if is_same(reply["text"], comment["text"])
                ],
            }
            for reply in data["replies"]
        ]
        return json.dumps({"replies": entries})

    return answer


by_first_word = matching(lambda reply, comment: reply.split()[0] == comment.split()[0])


def grading(monkeypatch, judge, **behaviour):
    return provider(monkeypatch, "judge", judge, **behaviour)


def three_of_five(post_id):
    """Two replies make the second person's point, and one makes the fifth's."""
    first_words = [made_up.reference(post_id, rank).split()[0] for rank in (1, 1, 4)]
    replies = [f"{word} is point {n}." for n, word in enumerate([*first_words, "No", "Other"])]
    return f"My secret plan.\n\nReplies:\n{numbered(replies)}"


def run(corpus, write=three_of_five, condition="combined", metrics="same_point", **settings):
    roles = {"grader": get_model(GRADER, memoize=False)} if "same_point" in metrics else None
    arguments = {"task_args": {"metrics": metrics}, "model_roles": roles, **settings}
    return made_up.evaluate(corpus, corpus.parent / "logs", condition, write, **arguments)
