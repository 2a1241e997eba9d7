"""Calls to a model: their settings, how they ended, and when to stop making them."""
