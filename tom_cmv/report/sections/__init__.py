"""The sections that any kind of task can have."""
