"""Trains the intent adapter (DistilBERT on CLINC-OOS `plus`) and tests it."""

from pathlib import Path

import torch

from labelled_data import LabelledData, load_clinc
from lora import Recipe, label_matrix, parse_arguments, saved_logits, train, write_json
from tom_cmv.support.checkpoints import DISTILBERT

RECIPE = Recipe(
    base=DISTILBERT,
    problem_type="single_label_classification",
    adapted_layers=["q_lin", "v_lin", "lin1"],
    output_layer="classifier",
    learning_rate=1e-3,
    epochs=3,
    dropout={"dropout": 0.1, "attention_dropout": 0.0},
)


def evaluate(data: LabelledData, folder: Path) -> dict[str, float]:
    truth = label_matrix(data.test, data.labels).argmax(1)
    correct = (saved_logits(folder, data.test).argmax(1) == truth).float()
    out_of_scope = truth == data.labels.index("oos")
    return {
        "test_accuracy": round(correct.mean().item(), 4),
        "test_in_scope_accuracy": round(correct[~out_of_scope].mean().item(), 4),
        "test_oos_recall": round(correct[out_of_scope].mean().item(), 4),
    }


def main() -> None:
    arguments = parse_arguments(__doc__, "clinc_oos", "intent")
    data = load_clinc(arguments.data)
    if not arguments.evaluate_only:
        loss = torch.nn.CrossEntropyLoss()
        train(RECIPE, data.train, data.labels, loss, arguments.seed, arguments.out)
    scores = evaluate(data, arguments.out)
    write_json(arguments.out / "scores.json", scores)
    print(scores)


if __name__ == "__main__":
    main()
