"""Deals replies out to raters: evenly, and so that nobody sees a post under two conditions."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from scipy.optimize import linear_sum_assignment

from tom_cmv.ratings.plan import PEOPLE, Item

RATERS_PER_REPLY = 2

Hands = dict[str, list[int]]  # It maps a condition or a rater to the indices of items.


def deal(items: Sequence[Item], raters: Sequence[str], seed: int) -> Hands:
    """Assigns each item to two raters, and returns each rater's item indices in the order shown.

    A post's replies stay together, and all else is shuffled. For each post, a minimum-cost
    assignment picks two raters for each condition, favouring those with the least work so far.
    """
    rng = random.Random(seed)
    posts: defaultdict[str, Hands] = defaultdict(lambda: defaultdict(list))
    for index, item in enumerate(items):
        posts[item.post_id][item.condition].append(index)
    loads: Counter[str] = Counter()
    loads_by_condition: Counter[tuple[str, str]] = Counter()
    blocks: dict[str, list[list[int]]] = {rater: [] for rater in raters}

    # Posts with the most replies go first, so that the small ones can even out the loads.
    for piles in sorted(posts.values(), key=lambda post: -max(map(len, post.values()))):
        human = piles.pop(PEOPLE, [])
        conditions = list(piles) or [PEOPLE]
        seats = [condition for condition in conditions for _ in range(RATERS_PER_REPLY)]
        # Each rater gets a similar share of each condition, so that a strict rater biases none.
        costs = [
            [
                (len(piles[seat]) + 1) * (2 * loads[rater] + loads_by_condition[rater, seat])
                + rng.random()
                for rater in raters
            ]
            for seat in seats
        ]
        hands: Hands = {}
        _, rater_indices = linear_sum_assignment(costs)
        for seat, rater_index in zip(seats, rater_indices, strict=True):
            rater = raters[rater_index]
            hands[rater] = list(piles[seat])
            loads[rater] += len(piles[seat])
            loads_by_condition[rater, seat] += len(piles[seat])
        # Human replies have no condition, so they go to whoever reads the post anyway.
        for index in human:
            lightest = sorted(hands, key=lambda rater: (loads[rater], rng.random()))
            for rater in lightest[:RATERS_PER_REPLY]:
                hands[rater].append(index)
                loads[rater] += 1
        for rater, hand in hands.items():
            blocks[rater].append(rng.sample(hand, len(hand)))
    return {
        rater: [index for block in rng.sample(dealt, len(dealt)) for index in block]
        for rater, dealt in blocks.items()
    }
