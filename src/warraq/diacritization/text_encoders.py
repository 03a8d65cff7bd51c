"""The two text encoders. Both map token ids, hints and an optional speech prefix to one state a token."""

import torch
from torch import nn
from torch.nn import functional

from warraq.diacritization.config import CattEncoderConfig, WordLstmConfig
from warraq.diacritization.context import ContextInput
from warraq.diacritization.recurrent import BiLstm, pick
from warraq_core.diacritization.script import FIRST_LETTER, MARKS, PAD, VOCABULARY_SIZE


class CattLayer(nn.Module):
    def __init__(self, config: CattEncoderConfig) -> None:
        super().__init__()
        size = config.hidden_size
        self.heads = config.num_attention_heads
        self.query, self.key, self.value, self.output = (nn.Linear(size, size, bias=False) for _ in range(4))
        self.attention_norm, self.feed_forward_norm = (nn.LayerNorm(size, eps=1e-12) for _ in range(2))
        self.expand = nn.Linear(size, config.intermediate_size)
        self.contract = nn.Linear(config.intermediate_size, size)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, states: torch.Tensor, visible: torch.Tensor) -> torch.Tensor:
        query, key, value = (
            part(states).reshape(states.shape[0], states.shape[1], self.heads, -1).transpose(1, 2)
            for part in (self.query, self.key, self.value)
        )
        attended = functional.scaled_dot_product_attention(query, key, value, visible[:, None, None, :])
        states = self.attention_norm(states + self.dropout(self.output(attended.transpose(1, 2).flatten(2))))
        expanded = self.dropout(self.expand(states).relu())
        return self.feed_forward_norm(states + self.dropout(self.contract(expanded)))


class CattEncoder(nn.Module):
    def __init__(self, config: CattEncoderConfig) -> None:
        super().__init__()
        self.tokens = nn.Embedding(VOCABULARY_SIZE, config.hidden_size)
        self.hints = nn.Embedding(len(MARKS), config.hidden_size, padding_idx=0)
        self.layers = nn.ModuleList(CattLayer(config) for _ in range(config.num_hidden_layers))
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, ids: torch.Tensor, hints: torch.Tensor, prefix: torch.Tensor | None) -> torch.Tensor:
        states = self.tokens(ids) + self.hints(hints)
        # CATT never saw a separator after the last word, so that one is hidden.
        visible = (ids >= FIRST_LETTER) | (functional.pad(ids[:, 1:], (0, 1)) != PAD)
        if prefix is not None:
            states = torch.cat([prefix, states], dim=1)
            visible = torch.cat([torch.ones_like(prefix[..., 0], dtype=torch.bool), visible], dim=1)
        states = self.dropout(states + self._positions(states))
        for layer in self.layers:
            states = layer(states, visible)
        return states if prefix is None else states[:, prefix.shape[1] :]

    def _positions(self, states: torch.Tensor) -> torch.Tensor:
        size = self.tokens.embedding_dim
        wavelengths = 10000 ** (torch.arange(0, size, 2, device=states.device) / size)
        angles = torch.arange(states.shape[1], device=states.device)[:, None] / wavelengths
        return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1).to(states.dtype)


# Each word feature is the hash of a slice of its letters: the word less its clitics, or the clitics alone.
_WORD_SLICES = ((0, 0), (1, 0), (2, 0), (3, 0), (0, 1), (0, 2), (1, 1), (2, 1))
_AFFIX_LENGTHS = (2, 3)
_LONGEST_WORD = 12
_LSTM_GAIN = 3  # an LSTM's outputs start small beside the normalised stream that they join
_FEATURES = len(_WORD_SLICES) + 2 * len(_AFFIX_LENGTHS)


def word_features(ids: torch.Tensor, starts: torch.Tensor, lengths: torch.Tensor, buckets: int) -> torch.Tensor:
    """The hash buckets of each word. Equal strings share a bucket, whichever clitics were cut to reach them."""
    places = torch.arange(_LONGEST_WORD, device=ids.device)
    letters = ids.gather(1, (starts[..., None] + places).clamp(max=ids.shape[1] - 1).flatten(1))
    letters = letters.reshape(ids.shape[0], -1, 1, _LONGEST_WORD)
    lengths = lengths[..., None].clamp(max=_LONGEST_WORD)
    front, back = torch.tensor(_WORD_SLICES, device=ids.device).T
    affix = torch.tensor(_AFFIX_LENGTHS, device=ids.device)
    zero = lengths * 0
    first = torch.cat([zero + front, zero + affix * 0, (lengths - affix).clamp(min=0)], dim=-1)[..., None]
    stop = torch.cat([lengths - back, torch.minimum(lengths, affix), lengths + affix * 0], dim=-1)[..., None]
    # The whole word has buckets of its own, and so have stems, beginnings and ends.
    kinds = [0] + [1] * (len(_WORD_SLICES) - 1) + [2] * len(_AFFIX_LENGTHS) + [3] * len(_AFFIX_LENGTHS)
    keys = letters + 64 * (places - first) + 1024 * torch.tensor(kinds, device=ids.device)[:, None] + 4099
    scrambled = (keys * keys * keys % 1_000_003 * keys + keys * keys) % 2_147_483_629
    return (scrambled * ((places >= first) & (places < stop))).sum(-1) % buckets


class WordLstmEncoder(nn.Module):
    """Spends its width on words, which are a fifth as many as letters, and remembers words in a hashed table."""

    def __init__(self, config: WordLstmConfig) -> None:
        super().__init__()
        size, word_size, feature_size = config.hidden_size, config.word_hidden_size, config.feature_size
        self.tokens = nn.Embedding(VOCABULARY_SIZE, size)
        self.hints = nn.Embedding(len(MARKS), size, padding_idx=0)
        self.features = nn.Embedding(config.feature_buckets, feature_size)
        self.feature_mix = nn.Linear(_FEATURES * feature_size, feature_size * 2)
        self.feature_norm = nn.LayerNorm(feature_size * 2)
        self.letter_mix = nn.Linear(size, feature_size)
        self.letter_lstm = BiLstm(feature_size * 3, size)
        self.word_input = nn.Linear(feature_size * 2 + size, word_size)
        self.context_input = ContextInput(config) if config.context_model else None
        self.word_lstms = nn.ModuleList(BiLstm(word_size, word_size) for _ in range(config.num_word_layers))
        self.word_norms = nn.ModuleList(nn.LayerNorm(word_size) for _ in range(config.num_word_layers + 1))
        self.word_output = nn.Linear(word_size, size)
        self.prefix_input = nn.Linear(size, word_size)
        self.context_lstm = BiLstm(size, size)
        self.letter_norm, self.context_norm, self.mixed_norm, self.output_norm = (nn.LayerNorm(size) for _ in range(4))
        self.expand, self.contract = nn.Linear(size, size * 2), nn.Linear(size, size)
        self.dropout = nn.Dropout(config.dropout)

    def forward(
        self, ids: torch.Tensor, hints: torch.Tensor, prefix: torch.Tensor | None, context: torch.Tensor | None = None
    ) -> torch.Tensor:
        letters = (ids >= FIRST_LETTER).long()
        present = (ids != PAD).long()
        separators = present - letters
        word_of_token = (separators.cumsum(1) - separators) * present
        word_counts = word_of_token.amax(1, keepdim=True) + 1
        most_words = word_counts.max() if context is None else context.shape[1]
        lengths = torch.zeros_like(ids).scatter_add(1, word_of_token, letters)[:, :most_words]
        ends = (lengths + 1).cumsum(1) - 1
        last = ids.shape[1] - 1
        starts = (ends - lengths).clamp(max=last)

        features = self.features(word_features(ids, starts, lengths, self.features.num_embeddings))
        features = self.dropout(self.feature_norm(self.feature_mix(features.flatten(2))))
        tokens = self.letter_mix(self.tokens(ids) + self.hints(hints))
        inputs = torch.cat([tokens, pick(features, word_of_token)], dim=-1)
        token_counts = present.sum(1, keepdim=True)
        forwards, backwards = self.letter_lstm(inputs, token_counts)

        spelled = torch.cat([features, pick(forwards, ends.clamp(max=last)), pick(backwards, starts)], dim=-1)
        words = self.word_input(spelled)
        if self.context_input is not None:
            words = words + self.context_input(context, word_counts)
        words = self._read_words(words, word_counts, prefix)
        states = self.letter_norm(torch.cat([forwards, backwards], dim=-1))
        states = self.dropout(self.context_norm(states + pick(self.word_output(words), word_of_token)))
        states = self.mixed_norm(states + _LSTM_GAIN * torch.cat(self.context_lstm(states, token_counts), dim=-1))
        gate, value = self.expand(states).chunk(2, dim=-1)
        return self.output_norm(states + self.contract(functional.silu(gate) * value))

    def _read_words(self, words: torch.Tensor, counts: torch.Tensor, prefix: torch.Tensor | None) -> torch.Tensor:
        if prefix is not None:
            words, counts = torch.cat([self.prefix_input(prefix), words], dim=1), counts + prefix.shape[1]
        words = self.word_norms[0](words)
        for lstm, norm in zip(self.word_lstms, self.word_norms[1:], strict=True):
            words = norm(words + _LSTM_GAIN * torch.cat(lstm(self.dropout(words), counts), dim=-1))
        return words if prefix is None else words[:, prefix.shape[1] :]
