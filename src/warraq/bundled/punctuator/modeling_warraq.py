try:
    from warraq import WindowTagger, WindowTaggerConfig
except ModuleNotFoundError as error:
    raise ImportError("This model needs Warraq: install it from its git URL, not from PyPI.") from error
