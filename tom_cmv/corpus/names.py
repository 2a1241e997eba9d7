"""The corpora that have a name."""

SAMPLE = "sample"
TEST_SET = "tan2016"
TRAINING_SET = "tan2016-train"
NAMES = (SAMPLE, TEST_SET, TRAINING_SET)
TEST_PAIRS_HASH = "60bdb97bf71b"
