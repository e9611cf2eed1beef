"""The models, policies and staff overrides that a bot runs with, and their hot reload."""
