"""Presets: how they are written, checked, stored and found."""
