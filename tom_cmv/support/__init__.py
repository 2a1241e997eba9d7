"""Loading models, choosing a device, the disk cache, user folders and errors."""
