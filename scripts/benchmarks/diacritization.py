"""The diacritizer beside text2tashkeel, and beside the published model run plainly."""

import tempfile
import time
from collections.abc import Callable
from statistics import mean, median
from typing import Any

from benchmarks import peers
from benchmarks.measuring import Inputs, Timing, arabic_errors, bare, peak, timed

_TRAINING_CLIPS = 32


def _ours(model: Any = None) -> Callable[[Any], str]:
    from warraq.diacritization.pipeline import DiacritizationPipeline

    diacritize = DiacritizationPipeline.load(model)
    return lambda item: diacritize(item)["text"]


def _large_text(name: str, diacritize: Callable[[str], str], inputs: Inputs) -> Timing:
    (seconds,), (output,) = timed(diacritize, [inputs.text("arabic-1.bare.txt")], "كتب")
    return Timing(name, seconds, peak(), arabic_errors(output, inputs.text("arabic-1.txt")))


def large_text(inputs: Inputs) -> Timing:
    return _large_text("Warraq", _ours(), inputs)


def large_text_peer(inputs: Inputs) -> Timing:
    return _large_text("text2tashkeel", peers.text2tashkeel(), inputs)


def large_text_peer_int8(inputs: Inputs) -> Timing:
    return _large_text("text2tashkeel, rawi-v2-int8", peers.text2tashkeel("rawi-v2-int8"), inputs)


def _sentence(name: str, diacritize: Callable[[str], str], inputs: Inputs) -> Timing:
    references = inputs.arabic("catt-benchmark")
    seconds, outputs = timed(diacritize, map(bare, references), "كتب")
    return Timing(name, median(seconds), peak(), arabic_errors("\n".join(outputs), "\n".join(references), "wer_marked"))


def sentence(inputs: Inputs) -> Timing:
    return _sentence("Warraq", _ours(), inputs)


def sentence_peer(inputs: Inputs) -> Timing:
    return _sentence("text2tashkeel", peers.text2tashkeel(), inputs)


def _clips(name: str, diacritize: Callable[[Any], str], inputs: Inputs, count: int, trained: bool = True) -> Timing:
    from warraq_core.audio.decoding import stated_seconds

    rows = inputs.clips("arabic-recitation/validation")
    warm_up, *rows = sorted(rows, key=lambda row: abs(stated_seconds(row["audio"]["path"]) - 6))[: count + 1]
    first, *items = ({"text": bare(row["text"]), "audio": row["audio"]} for row in (warm_up, *rows))
    seconds, outputs = timed(diacritize, items, first)
    errors = arabic_errors("\n".join(outputs), "\n".join(row["text"] for row in rows), "wer_marked")
    return Timing(name, mean(seconds), peak(), errors if trained else "random weights")


def recording(inputs: Inputs) -> Timing:
    items = [
        {"text": inputs.text(f"recitation-{size}.bare.txt"), "audio": inputs.file(f"recitation-{size}.wav")}
        for size in (6, "clip")
    ]
    (seconds,), (output,) = timed(_ours(), items[:1], items[1])
    return Timing("Warraq", seconds, peak(), arabic_errors(output, inputs.text("recitation-6.txt"), "wer_marked"))


def _plain(models: list[Any], passes: int) -> Callable[[Any], str]:
    """Whole forward passes in fp32, from the features to the logits, one at a time."""
    import torch

    from warraq.diacritization.speech import FrozenSpeechEncoder

    whisper, processor = FrozenSpeechEncoder(models[0].config), models[0].preprocessor()

    @torch.inference_mode()
    def diacritize(item: Any) -> str:
        batch = processor(item["text"], item["audio"])
        draws = [
            model.train(passes > 1)(batch.input_ids, batch.hint_ids, whisper(batch.input_features)).logits.softmax(-1)
            for model in models
            for _ in range(passes)
        ]
        return processor.decode(item["text"], torch.cat(draws).mean(0).log())

    return diacritize


def _full_size() -> Any:
    import warraq

    return warraq.CattWhisperForDiacritization.create(warraq.CattWhisperConfig())


def clip(inputs: Inputs) -> Timing:
    return _clips("Warraq", _ours(), inputs, 20)


def clip_full_size(inputs: Inputs) -> Timing:
    return _clips("full-size CATT-Whisper, fp32", _plain([_full_size()], 1), inputs, 20, trained=False)


def ensemble(inputs: Inputs) -> Timing:
    return _clips("Warraq", _ours(inputs.work / "ensemble"), inputs, 3)


def ensemble_plain(inputs: Inputs) -> Timing:
    import warraq

    members = warraq.DiacritizationEnsemble.from_pretrained(inputs.work / "ensemble").members
    return _clips("150 plain passes", _plain(list(members), 50), inputs, 3)


def epoch(inputs: Inputs) -> Timing:
    import warraq

    rows = inputs.clips("arabic-recitation/train").select(range(_TRAINING_CLIPS))
    with tempfile.TemporaryDirectory() as folder:
        args = warraq.DiacritizationTrainingArguments(folder, num_train_epochs=1, save_strategy="no")
        trainer = warraq.DiacritizationTrainer(_full_size(), args, train_dataset=rows)
        trainer.train_dataset[0]  # exports Whisper
        started = time.perf_counter()
        trainer.train()
    return Timing("Warraq, thaka preset", time.perf_counter() - started, peak(), f"{len(trainer.train_dataset)} clips")


def epoch_plain(inputs: Inputs) -> Timing:
    import torch

    from warraq.diacritization.loss import r_drop_loss
    from warraq.diacritization.speech import FrozenSpeechEncoder
    from warraq_core.audio.decoding import load_audio

    rows, model = inputs.clips("arabic-recitation/train").select(range(_TRAINING_CLIPS)), _full_size().train()
    whisper, processor = FrozenSpeechEncoder(model.config), model.preprocessor()
    optimizer, started = torch.optim.AdamW(model.parameters()), time.perf_counter()
    for batch in rows.iter(16):
        text = processor(batch["text"])
        features = torch.stack([torch.from_numpy(processor.log_mel(load_audio(audio))) for audio in batch["audio"]])
        first, second = (model(text.input_ids, None, whisper(features)).logits for _ in range(2))
        r_drop_loss(first, second, text.hint_ids, 2.08, 0.34, 0.018).backward()
        optimizer.step()
        optimizer.zero_grad()
    return Timing("a plain fp32 loop", time.perf_counter() - started, peak(), f"{len(rows)} clips")
