"""What code alone can tell about a stretch of git history.

Nothing here imports the SDK, so the `notes` command can read a repository while the SDK loads.
"""
