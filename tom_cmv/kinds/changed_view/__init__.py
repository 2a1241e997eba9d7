"""The changed_view task: which of two replies changed the poster's view?"""
