try:
    from warraq import CattWhisperConfig, CattWhisperForDiacritization, CattWhisperProcessor
except ModuleNotFoundError as error:
    raise ImportError("This model needs Warraq: install it from its git URL, not from PyPI.") from error
