"""Pure functions from plain data to SVG, HTML, MathML, LaTeX or text."""
