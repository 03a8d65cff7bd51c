"""Runs finished models. Nothing here imports torch, transformers or `warraq`."""
