"""The changed_view task: which of two replies changed the poster's view?

The folder has another name, since `tom_cmv.changed_view` is the function that builds the task.
"""
