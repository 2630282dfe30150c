"""The Python side of a worker. Nothing here is for a plugin to import."""
