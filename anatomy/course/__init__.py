"""Lessons and exercises: Markdown whose numbers, claims and answers come from the run.

`reader` turns a file into prose and a `script`. The engine evaluates the script (`syntax`,
`world`, `evaluate`) into `facts`, and `prose` and `panel` put the two together.
"""
