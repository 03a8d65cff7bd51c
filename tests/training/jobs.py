"""A short job for each trainer, with nothing random in it. As a program, it runs a list of `warraq` commands."""

import json
import sys

import tiny

from warraq_cli.main import run


def commands(folder, language_model, encoder, english_file, whistled):
    (folder / "vowelled.txt").write_text("\n".join(tiny.VOWELLED * 16), encoding="utf-8")
    compact = {f"text_config.{name}": value for name, value in tiny.LSTM.items() if name != "model_type"}
    stages = {
        "diacritizer": [
            folder / "vowelled.txt",
            *tiny.settings(**compact, hint_share=0, unpunctuated_share=0, window_tokens=40),
        ],
        "punctuator": [english_file, "--base", language_model, *tiny.settings(calibration_words=0, head_size=16)],
        "recognizer": [
            *(whistled, "--base", encoder, "--method", "head"),
            *tiny.settings(dropout=0, channel_dropout=0, masked_share=0, head_size=16, ngram_order=0),
        ],
    }
    shared = tiny.settings(max_steps=4, optim="sgd", learning_rate=0.1, warmup_steps=0, bf16=False)
    return {name: list(map(str, [name, *options, *shared])) for name, options in stages.items()}


if __name__ == "__main__":
    sys.exit(max(map(run, json.loads(sys.argv[1]))))
