include: _shared_yaml
task: tom_cmv_changed_view
class: !function tom_cmv.kinds.changed_view.for_lm_eval.BothOrders
custom_dataset: !function tom_cmv.kinds.changed_view.for_lm_eval.load_pairs
process_results: !function tom_cmv.kinds.changed_view.for_lm_eval.process_results
# lm-eval's own standard errors do not cluster by post, so ours are metrics.
metric_list:
  - metric: balanced_accuracy
    aggregation: !function tom_cmv.kinds.changed_view.for_lm_eval.balanced_accuracy
    higher_is_better: true
  - metric: stderr
    aggregation: !function tom_cmv.kinds.changed_view.for_lm_eval.stderr
    higher_is_better: false
  - metric: accuracy
    aggregation: !function tom_cmv.kinds.changed_view.for_lm_eval.accuracy
    higher_is_better: true
  - metric: plain_stderr
    aggregation: !function tom_cmv.kinds.changed_view.for_lm_eval.plain_stderr
    higher_is_better: false
  - metric: effective_pairs
    aggregation: !function tom_cmv.kinds.changed_view.for_lm_eval.effective_pairs
    higher_is_better: true
  - metric: balanced_stderr
    aggregation: !function tom_cmv.kinds.changed_view.for_lm_eval.balanced_stderr
    higher_is_better: false
  - { metric: no_letter, aggregation: mean, higher_is_better: false }
metadata:
  version: 3
