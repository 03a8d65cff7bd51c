"""Speech to finished text. Importing this registers Warraq's Auto classes and its three pipeline tasks."""

from transformers import AutoConfig, AutoModel

from warraq.diacritization.config import CattEncoderConfig, CattWhisperConfig, WordLstmConfig
from warraq.diacritization.model import CattWhisperForDiacritization

for _config in (CattEncoderConfig, WordLstmConfig, CattWhisperConfig):
    AutoConfig.register(_config.model_type, _config)
AutoModel.register(CattWhisperConfig, CattWhisperForDiacritization)
from warraq.punctuation.config import PunctuationTaggerConfig, LookaheadScorerConfig
for _config in (PunctuationTaggerConfig, LookaheadScorerConfig):
    AutoConfig.register(_config.model_type, _config)
