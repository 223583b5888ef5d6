"""`Parser` and `Parse`: the text side of prediction."""
