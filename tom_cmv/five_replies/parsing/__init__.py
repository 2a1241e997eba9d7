"""Finds the replies in a completion. Nothing here needs Inspect."""
