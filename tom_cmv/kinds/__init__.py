"""The tasks. Each folder holds all that is its own, and declares one `Kind`."""
