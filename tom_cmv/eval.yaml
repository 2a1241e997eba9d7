# The entry for the inspect-evals register. It also needs a `source`, with the `repository_url` and
# `repository_commit` of a public copy of this repository. Add those when you submit it.
# The register prefers one task an entry, and warns that this one lists several.
title: "tom-cmv: theory of mind in open-ended argument"
common_title: tom-cmv
description: "A model writes five replies to a post from r/ChangeMyView, with or without the poster's sentiment, emotion and intent in its prompt, or picks which of two real replies changed the poster's view."
arxiv: https://arxiv.org/abs/2406.05659
contributors: [tom-cmv]
tags: [Reasoning]
tasks:
  - { name: baseline, task_path: tom_cmv/tasks.py }
  - { name: sentiment, task_path: tom_cmv/tasks.py }
  - { name: emotion, task_path: tom_cmv/tasks.py }
  - { name: intent, task_path: tom_cmv/tasks.py }
  - { name: combined, task_path: tom_cmv/tasks.py }
  - { name: placebo, task_path: tom_cmv/tasks.py }
  - { name: keywords, task_path: tom_cmv/tasks.py }
  - { name: self_inferred, task_path: tom_cmv/tasks.py }
  - { name: title_only, task_path: tom_cmv/tasks.py }
  - { name: described, task_path: tom_cmv/tasks.py }
  - { name: summary, task_path: tom_cmv/tasks.py }
  - { name: custom, task_path: tom_cmv/tasks.py }
  - { name: changed_view, task_path: tom_cmv/tasks.py }
  - { name: no_post, task_path: tom_cmv/tasks.py }
