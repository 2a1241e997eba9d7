"""Reads logs and files of scores, and works out their means and comparisons."""
