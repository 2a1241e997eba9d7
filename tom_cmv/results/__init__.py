"""Reads logs and files of scores, rescores logs, and decides which runs can be compared."""
