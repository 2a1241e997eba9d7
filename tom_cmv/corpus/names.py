"""The corpora that have a name."""

SAMPLE, TEST_SET, TRAINING_SET = NAMES = ("sample", "tan2016", "tan2016-train")
TEST_PAIRS_HASH = "60bdb97bf71b"
