include: _shared_yaml
task: tom_cmv_changed_view
class: !function tom_cmv.harness.lm_eval_tasks.changed_view.BothOrders
custom_dataset: !function tom_cmv.harness.lm_eval_tasks.changed_view.load_pairs
process_results: !function tom_cmv.harness.lm_eval_tasks.changed_view.process_results
# lm-eval's own standard errors do not cluster by post, so ours are metrics.
metric_list:
  - metric: balanced_accuracy
    aggregation: !function tom_cmv.harness.lm_eval_tasks.changed_view.balanced_accuracy
    higher_is_better: true
  - metric: stderr
    aggregation: !function tom_cmv.harness.lm_eval_tasks.changed_view.stderr
    higher_is_better: false
  - metric: accuracy
    aggregation: !function tom_cmv.harness.lm_eval_tasks.changed_view.accuracy
    higher_is_better: true
  - metric: plain_stderr
    aggregation: !function tom_cmv.harness.lm_eval_tasks.changed_view.plain_stderr
    higher_is_better: false
  - metric: effective_pairs
    aggregation: !function tom_cmv.harness.lm_eval_tasks.changed_view.effective_pairs
    higher_is_better: true
  - metric: balanced_stderr
    aggregation: !function tom_cmv.harness.lm_eval_tasks.changed_view.balanced_stderr
    higher_is_better: false
  - { metric: no_letter, aggregation: mean, higher_is_better: false }
  - { metric: on_letters, aggregation: mean, higher_is_better: true }
metadata:
  version: 3
