"""The build: from the package, the page, the presets and a pinned runtime to a static site."""
