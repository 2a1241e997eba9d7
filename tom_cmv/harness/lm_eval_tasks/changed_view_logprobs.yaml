include: changed_view.yaml
task: tom_cmv_changed_view_logprobs
output_type: loglikelihood
class: !function tom_cmv.harness.lm_eval_tasks.changed_view.LetterLikelihoods
custom_dataset: !function tom_cmv.harness.lm_eval_tasks.changed_view.load_letter_pairs
process_results: !function tom_cmv.harness.lm_eval_tasks.changed_view.process_likelihoods
generation_kwargs: null
