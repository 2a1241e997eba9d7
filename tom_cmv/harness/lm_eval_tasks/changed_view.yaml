include: _shared_yaml
task: tom_cmv_changed_view
class: !function pair_functions.BothOrders
custom_dataset: !function pair_functions.load_pairs
process_results: !function pair_functions.process_results
# lm-eval's own standard errors do not cluster by post, so ours are metrics.
metric_list:
  - metric: balanced_accuracy
    aggregation: !function pair_functions.balanced_accuracy
    higher_is_better: true
  - metric: balanced_stderr
    aggregation: !function pair_functions.balanced_stderr
    higher_is_better: false
  - metric: accuracy
    aggregation: !function pair_functions.accuracy
    higher_is_better: true
  - metric: stderr
    aggregation: !function pair_functions.stderr
    higher_is_better: false
  - metric: left_out_of_balance
    aggregation: !function pair_functions.left_out_of_balance
    higher_is_better: false
  - { metric: no_letter, aggregation: mean, higher_is_better: false }
metadata:
  version: 2
