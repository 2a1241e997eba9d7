"""What `tom-cmv score` does to a finished log."""
