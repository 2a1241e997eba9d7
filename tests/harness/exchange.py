"""What the tests of files of answers share."""

import json

from tests.support import succeed

SAMPLE = ("--dataset", "sample")
SCORE = (*SAMPLE, "--metrics", "rouge_l", "--model", "lab/model")


def prompts(*options):
    return [json.loads(line) for line in succeed("prompts", *SAMPLE, *options).splitlines()]
