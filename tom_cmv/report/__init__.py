"""Draws results as tables, plots and a page, with a chapter for each task."""
