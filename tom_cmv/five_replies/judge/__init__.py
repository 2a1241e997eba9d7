"""The metrics that ask a grader. The catalogue finds every `GradedMetric` in these files."""
