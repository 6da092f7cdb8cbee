"""Looks at a run from further away than one cell.

The code may have been edited in any way, so each analysis checks what it assumes against the
run's own numbers, and reports where that does not hold.
"""
