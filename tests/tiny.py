"""Tiny models and made-up data."""

import csv
import json
import random
import wave

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

import warraq
from warraq_core.diacritization.reading import strip_marks

RATE = 16_000
VOWELLED = [
    "كَتَبَ الطَّالِبُ الدَّرْسَ",
    "ذَهَبَتِ الْبِنْتُ إِلَى السُّوقِ",
    "شَرِبَ الْوَلَدُ مَاءً بَارِدًا",
    "قَرَأْنَا كِتَابًا جَدِيدًا",
    "جَلَسَ الرَّجُلُ فِي الْبَيْتِ",
    "فَتَحَتِ الْأُمُّ الْبَابَ",
]
TONES = {"a": 300, "b": 700, "k": 1500, "o": 2800, " ": 5000}


def english(sentences, seed=0):
    generator = random.Random(seed)
    shapes = ["We saw {} in Paris.", "Well, I like {}.", "Did NASA find {}?", "They sold {}, but I kept my iPhone."]
    things = ["cats", "red boats", "the moon", "some tea", "old maps"]
    return " ".join(generator.choice(shapes).format(generator.choice(things)) for _ in range(sentences))


def bare(text):
    return "".join(letter for letter in text.lower() if letter not in ",.?")


def noise(seconds, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, round(seconds * RATE)).astype(np.float32)


def whistle(text):
    """A made-up language in which each letter is a tone."""
    time = np.arange(RATE // 10) / RATE
    gap = np.zeros(RATE // 25)
    parts = [part for letter in text for part in (0.4 * np.sin(2 * np.pi * TONES[letter] * time), gap)]
    samples = np.concatenate([gap, *parts]).astype(np.float32)
    return samples + noise(len(samples) / RATE) / 30


def whistled_sentences(count, seed=0):
    generator = random.Random(seed)
    return [
        " ".join("".join(generator.choices("abko", k=generator.randint(2, 3))) for _ in range(2)) for _ in range(count)
    ]


def write_wav(path, samples, rate=RATE):
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
    return path


def write_corpus(folder, texts, sound):
    rows = [(f"{number}.wav", text, f"s{number % 2}") for number, text in enumerate(texts)]
    for name, text, _ in rows:
        write_wav(folder / name, sound(text))
    with (folder / "metadata.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("file_name", "transcription", "speaker"), *rows])
    return folder


def save_language_model(folder):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=330, special_tokens=["<s>"], initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator([english(50), bare(english(50))], trainer)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<s>").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = transformers.LlamaConfig(vocab_size=330, num_hidden_layers=2, initializer_range=0.2, **sizes)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    return str(folder)


def save_whisper(folder, blocks=2):
    torch.manual_seed(0)
    sizes = {"d_model": 16, "encoder_layers": blocks, "decoder_layers": 1, "encoder_ffn_dim": 64, "decoder_ffn_dim": 16}
    tokens = {"vocab_size": 8, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 1}
    heads = {"encoder_attention_heads": 2, "decoder_attention_heads": 2}
    transformers.WhisperModel(transformers.WhisperConfig(**sizes, **tokens, **heads)).save_pretrained(folder)
    return str(folder)


def save_context_encoder(folder):
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    trainer = trainers.BpeTrainer(vocab_size=50, special_tokens=["<s>", "<pad>", "</s>", "<unk>"], show_progress=False)
    tokenizer.train_from_iterator(map(strip_marks, VOWELLED), trainer)
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 2}
    transformers.BertModel(transformers.BertConfig(vocab_size=50, **sizes)).save_pretrained(folder)
    return folder


def save_encoder(folder):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "output_hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.Wav2Vec2BertConfig(
        num_hidden_layers=3, conv_depthwise_kernel_size=5, conformer_conv_dropout=0.0, final_dropout=0.0, **sizes
    )
    transformers.Wav2Vec2BertModel(config).save_pretrained(folder)
    transformers.SeamlessM4TFeatureExtractor().save_pretrained(folder)
    return str(folder)


CATT = {"model_type": "warraq_catt_encoder", "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
CATT |= {"intermediate_size": 32}
LSTM = {"model_type": "warraq_word_lstm", "hidden_size": 32, "word_hidden_size": 32, "feature_buckets": 512}
LSTM |= {"feature_size": 8}


def diacritizer(whisper="openai/whisper-base", text=CATT, seed=0, **changes):
    torch.manual_seed(seed)
    speech = {"speech_model": whisper, "speech_size": 16, "speech_heads": 2, "speech_layers": [2], "pad_speech": False}
    config = warraq.CattWhisperConfig(text_config=dict(text), **speech | {"lattice_size": 16} | changes)
    return warraq.CattWhisperForDiacritization(config).eval()


def settings(**values):
    """As `--set` options."""
    return [part for name, value in values.items() for part in ("--set", f"{name}={json.dumps(value)}")]
