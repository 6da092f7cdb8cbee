"""Turns a trace into derivations. It knows nothing about Transformers."""
