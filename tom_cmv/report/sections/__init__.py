"""The sections that both tasks have."""
