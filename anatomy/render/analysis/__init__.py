"""Draws the analyses: one module for each view, and the parts that they share."""
