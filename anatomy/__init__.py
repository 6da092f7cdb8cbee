"""A Transformer you can dissect: every number derived from the code that ran."""
