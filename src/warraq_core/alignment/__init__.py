"""Where known text lies in the outputs of a CTC model, for any alphabet."""
