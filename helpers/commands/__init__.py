"""Subcommands. Each has `add_arguments(parser)` and `run(args)`, and its docstring is its help.

Each imports the SDK inside `run`, so that `--help` answers at once.
"""
