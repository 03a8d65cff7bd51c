"""The tagger that reads both ways."""

from typing import Any

import torch
from torch import nn
from torch.nn import functional
from transformers import AutoModel
from transformers.modeling_outputs import TokenClassifierOutput

from warraq.punctuation.config import WindowTaggerConfig
from warraq.punctuation.model import Batch, Punctuator
from warraq_core.punctuation.decoder import WordTokens
from warraq_core.punctuation.encoding import WindowEncoder, output_sizes

# By how many words are seen ahead. Each window has only one word in a live stream's position, two from its end.
_WEIGHTS_AHEAD = (0.3, 0.7, 2.0, 1.2, 1.0)
_QUESTION_WEIGHT = 0.3


class WindowHead(nn.Module):
    """Reads a word's first and last tokens, the token after it, and how many more words the window holds."""

    def __init__(self, config: WindowTaggerConfig, hidden_size: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(hidden_size)
        self.project = nn.Linear(3 * hidden_size, config.head_size)
        self.ahead = nn.Embedding(config.max_lookahead + 1, config.head_size)
        self.classifier = nn.Linear(config.head_size, sum(output_sizes(config.marks)))

    def forward(self, states: torch.Tensor, word_starts: torch.Tensor, word_ends: torch.Tensor) -> torch.Tensor:
        places = torch.stack([word_starts, word_ends, word_ends + 1], dim=2).flatten(1)
        read = self.norm(states).gather(1, places[..., None].expand(-1, -1, states.shape[2]))
        hidden = self.project(read.reshape(word_ends.shape[0], word_ends.shape[1], -1))
        ahead = self.ahead(_words_ahead(word_ends).clamp(max=self.ahead.num_embeddings - 1))
        return self.classifier(functional.gelu(hidden + ahead))


def _words_ahead(word_ends: torch.Tensor) -> torch.Tensor:
    present = (word_ends > 0).long()
    return present.sum(1, keepdim=True) - present.cumsum(1)


def window_logits(backbone: nn.Module, head: WindowHead, *inputs: torch.Tensor) -> torch.Tensor:
    input_ids, attention_mask, word_starts, word_ends = inputs
    # Given a mask of two dimensions, transformers would branch on its values, which an export cannot.
    hidden = (1.0 - attention_mask[:, None, None, :].to(head.norm.weight.dtype)) * -1e4
    return head(backbone(input_ids=input_ids, attention_mask=hidden).last_hidden_state, word_starts, word_ends)


class WindowTagger(Punctuator):
    """An encoder such as XLM-RoBERTa, which labels each word of a window from the words on both sides."""

    config_class = WindowTaggerConfig
    auto_backbone = AutoModel

    def __init__(self, config: WindowTaggerConfig, hidden_size: int) -> None:
        super().__init__(config)
        self.head = WindowHead(config, hidden_size)
        self.post_init()

    @staticmethod
    def adapt_base_config(base: Any) -> None:
        # An adapter that sees each text about once has nothing to overfit, and dropout is slow on a CPU.
        base.update({name: 0.0 for name, value in base.to_dict().items() if "dropout" in name and value})

    def preprocessor(self) -> None:
        """The tokenizer is the base model's, and larger than all that was trained."""

    @property
    def encoder(self) -> WindowEncoder:
        tokenizer, start = self.tokenizer, WordTokens.of(self.tokenizer).start
        end = next(token for token in (tokenizer.sep_token_id, tokenizer.eos_token_id, start) if token is not None)
        return WindowEncoder(tokenizer.backend_tokenizer, start, end, self.config.marks)

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        word_starts: torch.Tensor,
        word_ends: torch.Tensor,
        labels: torch.Tensor | None = None,
    ) -> TokenClassifierOutput:
        """
        Args:
            word_starts: The place of each word's first token, padded with 0.
            word_ends: That of its last.
            labels: Of shape (batch, words, outputs), with -100 where there is none. See `output_sizes`.
        """
        logits = window_logits(self.pretrained, self.head, input_ids, attention_mask, word_starts, word_ends)
        return self.output(logits, labels=labels, word_ends=word_ends)

    def summed_loss(self, logits: torch.Tensor, batch: Batch, case_weight: float) -> torch.Tensor:
        outputs = logits.split(output_sizes(self.config.marks), dim=-1)
        marks, asks, *shapes = (
            functional.cross_entropy(scores.movedim(-1, 1), targets, reduction="none")
            for scores, targets in zip(outputs, batch["labels"].unbind(-1), strict=True)
        )
        ahead = _words_ahead(batch["word_ends"]).clamp(max=len(_WEIGHTS_AHEAD) - 1)
        weights = logits.new_tensor(_WEIGHTS_AHEAD)[ahead]
        return (weights * (marks + _QUESTION_WEIGHT * asks + case_weight * sum(shapes))).sum()
