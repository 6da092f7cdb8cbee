"""Experiments on a run: changing its cells, and measuring what each part does to a prediction."""
