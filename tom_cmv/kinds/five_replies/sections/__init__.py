"""The sections that only five replies have."""
