"""Makes the trained presets and the PyTorch references. Only `grammar` runs without PyTorch."""
