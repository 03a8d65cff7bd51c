try:
    from warraq import CattWhisperProcessor, DiacritizationEnsemble, DiacritizationEnsembleConfig
except ModuleNotFoundError as error:
    raise ImportError("This model needs Warraq: install it from its git URL, not from PyPI.") from error
