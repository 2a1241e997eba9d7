"""The report's chapter on changed_view."""
