"""Trains the emotion adapter (RoBERTa-base on GoEmotions) and tests it."""

from pathlib import Path

import torch

from labelled_data import LabelledData, load_goemotions
from lora import Recipe, label_matrix, parse_arguments, saved_logits, train, write_json
from tom_cmv.support.checkpoints import ROBERTA

RECIPE = Recipe(
    base=ROBERTA,
    problem_type="multi_label_classification",
    adapted_layers=["query", "value", "intermediate.dense"],
    output_layer="classifier.out_proj",
    learning_rate=6e-4,
    epochs=1,
    # One pass over the data cannot overfit, and dropout is slow on a CPU.
    dropout={"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0},
)
THRESHOLDS = torch.arange(1, 19) / 20


def fit(data: LabelledData, seed: int, out: Path) -> None:
    # Rare emotions are weighted up so that one epoch learns them. The weight multiplies a
    # label's odds, so it is taken out of the bias afterwards and the top label stays fair.
    share = label_matrix(data.train, data.labels).mean(0)
    weight = (share.max() / share).sqrt()
    train(
        RECIPE,
        data.train,
        data.labels,
        torch.nn.BCEWithLogitsLoss(pos_weight=weight),
        seed,
        out,
        first_bias=share.logit() + weight.log(),
        bias_correction=-weight.log(),
    )


def f1_by_label(predicted: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    return 2 * (predicted * truth).sum(0) / (predicted.sum(0) + truth.sum(0))


def evaluate(data: LabelledData, folder: Path) -> dict[str, object]:
    validation = saved_logits(folder, data.validation).sigmoid()
    validation_truth = label_matrix(data.validation, data.labels)
    grid = torch.stack([f1_by_label(validation >= t, validation_truth) for t in THRESHOLDS])
    one_threshold = THRESHOLDS[grid.mean(1).argmax()]
    label_thresholds = THRESHOLDS[grid.argmax(0)]

    test = saved_logits(folder, data.test).sigmoid()
    truth = label_matrix(data.test, data.labels)
    f1 = f1_by_label(test >= label_thresholds, truth)
    return {
        "test_macro_f1": round(f1.mean().item(), 4),
        "test_macro_f1_one_threshold": round(
            f1_by_label(test >= one_threshold, truth).mean().item(), 4
        ),
        "one_threshold": round(one_threshold.item(), 2),
        "test_top_label_accuracy": round(
            truth.gather(1, test.argmax(1, keepdim=True)).mean().item(), 4
        ),
        "labels": {
            label: {"threshold": round(threshold.item(), 2), "test_f1": round(value.item(), 4)}
            for label, threshold, value in zip(data.labels, label_thresholds, f1, strict=True)
        },
    }


def main() -> None:
    arguments = parse_arguments(__doc__, "goemotions", "emotion")
    data = load_goemotions(arguments.data)
    if not arguments.evaluate_only:
        fit(data, arguments.seed, arguments.out)
    scores = evaluate(data, arguments.out)
    write_json(arguments.out / "scores.json", scores)
    print({name: value for name, value in scores.items() if name != "labels"})


if __name__ == "__main__":
    main()
