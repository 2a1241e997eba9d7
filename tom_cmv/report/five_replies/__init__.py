"""The report's chapter on five replies."""
