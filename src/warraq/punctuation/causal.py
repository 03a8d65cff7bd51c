"""The two punctuators on a causal model: the lookahead scorer, and the tagger that reads each word once."""

import torch
from torch import nn
from torch.nn import functional
from transformers import AutoModel, AutoModelForCausalLM
from transformers.modeling_outputs import TokenClassifierOutput

from warraq.punctuation.config import LookaheadScorerConfig, PunctuationTaggerConfig
from warraq.punctuation.model import Batch, Punctuator
from warraq.punctuation.steps import run_backbone
from warraq.training.padding import IGNORED
from warraq_core.languages.marks import Case


def _causal_states(backbone: nn.Module, input_ids: torch.Tensor) -> torch.Tensor:
    positions = torch.arange(input_ids.shape[1], device=input_ids.device)
    mask = (positions[None] > positions[:, None]) * -1e9
    return run_backbone(backbone, input_ids, positions.expand_as(input_ids), mask[None, None])


class TokenScores(nn.Module):
    """The log-probabilities of a few tokens after each state, so that no whole vocabulary leaves the engine."""

    def __init__(self, vocabulary: nn.Module) -> None:
        super().__init__()
        self.vocabulary = vocabulary

    def forward(self, states: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        return self.vocabulary(states).float().log_softmax(-1).gather(1, targets)


class LookaheadScorer(Punctuator):
    """A causal language model that scores each possible mark by the words that follow it, and never generates."""

    config_class = LookaheadScorerConfig
    auto_backbone = AutoModelForCausalLM

    def __init__(self, config: LookaheadScorerConfig, hidden_size: int = 0) -> None:
        super().__init__(config)
        self.post_init()

    def forward(self, input_ids: torch.Tensor, labels: torch.Tensor | None = None) -> TokenClassifierOutput:
        """The logits of each next token. Rows are padded at the end, and `labels` are the tokens, padded with -100."""
        logits = self.pretrained.get_output_embeddings()(_causal_states(self.pretrained.base_model, input_ids))
        return self.output(logits, labels=labels)

    def count_targets(self, batch: Batch) -> torch.Tensor:
        return (batch["labels"][:, 1:] != IGNORED).sum()

    def summed_loss(self, logits: torch.Tensor, batch: Batch, case_weight: float) -> torch.Tensor:
        following = functional.pad(batch["labels"][:, 1:], (0, 1), value=IGNORED)
        return functional.cross_entropy(logits.flatten(0, 1), following.flatten(), reduction="sum")


class TaggerHead(nn.Module):
    """Reads a word's mark and case from its own state and those of the next few words, for every lookahead at once."""

    def __init__(self, config: PunctuationTaggerConfig, hidden_size: int) -> None:
        super().__init__()
        self.offsets = config.max_lookahead + 1
        self.project = nn.Sequential(nn.LayerNorm(hidden_size), nn.Linear(hidden_size, self.offsets * config.head_size))
        self.norm = nn.LayerNorm(config.head_size)
        self.classifiers = nn.ModuleList(
            nn.Linear(config.head_size, 1 + len(config.marks) + len(Case)) for _ in range(self.offsets)
        )

    def forward(self, projected: torch.Tensor) -> torch.Tensor:
        """From `project`'s output for a run of words to logits of shape (..., words, lookaheads, marks and cases)."""
        parts = functional.pad(projected, (0, 0, 0, self.offsets)).unflatten(-1, (self.offsets, -1))
        words, evidence, logits = projected.shape[-2], 0, []
        for offset, classifier in enumerate(self.classifiers):
            evidence = evidence + parts[..., offset : offset + words, offset, :]
            logits.append(classifier(functional.gelu(self.norm(evidence))))
        return torch.stack(logits, dim=-2)


class PunctuationTagger(Punctuator):
    """A causal model that reads each word once, and labels it a fixed few words later."""

    config_class = PunctuationTaggerConfig
    auto_backbone = AutoModel

    def __init__(self, config: PunctuationTaggerConfig, hidden_size: int) -> None:
        super().__init__(config)
        self.head = TaggerHead(config, hidden_size)
        self.post_init()

    def forward(
        self, input_ids: torch.Tensor, word_ends: torch.Tensor, labels: torch.Tensor | None = None
    ) -> TokenClassifierOutput:
        """`word_ends` is the place of each word's last token, and `labels` its mark and case. See `TaggerHead`."""
        states = _causal_states(self.pretrained, input_ids)
        rows = torch.arange(len(states), device=states.device)[:, None]
        return self.output(self.head(self.head.project(states[rows, word_ends])), labels=labels, word_ends=word_ends)

    def summed_loss(self, logits: torch.Tensor, batch: Batch, case_weight: float) -> torch.Tensor:
        labels, (marks, cases) = 1 + len(self.config.marks), batch["labels"].unbind(-1)
        lookaheads = torch.arange(logits.shape[2], device=logits.device)
        words_left = (marks != IGNORED).flip(1).cumsum(1).flip(1)
        # A word counts for a lookahead only if the window holds that many more; the default lookahead counts most.
        weights = (words_left[..., None] > lookaheads) * torch.where(lookaheads == self.config.lookahead, 0.5, 0.125)

        def summed(scores: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
            targets = targets[..., None].expand_as(weights)
            return (functional.cross_entropy(scores.movedim(-1, 1), targets, reduction="none") * weights).sum()

        return summed(logits[..., :labels], marks) + case_weight * summed(logits[..., labels:], cases)
