title: "tom-cmv: theory of mind in open-ended argument"
description: >
  A model writes five replies to a post from r/ChangeMyView, with or without the poster's
  sentiment, emotion and intent in its prompt. They are scored by likeness to the five best human
  replies. In changed_view, it picks which of two real replies changed the poster's view.
  title_only and no_post withhold the post, to show how much comes from reading it.
  The tasks run on tan2016, the held-out threads of Tan et al., which download on first use.
arxiv: https://arxiv.org/abs/2406.05659
group: Reasoning
contributors: [tom-cmv]
version: "3"
tasks:
  - name: baseline
  - name: sentiment
  - name: emotion
  - name: intent
  - name: combined
  - name: placebo
  - name: keywords
  - name: self_inferred
  - name: title_only
  - name: described
  - name: summary
  - name: custom
  - name: changed_view
  - name: no_post
