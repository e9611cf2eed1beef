"""The terminal channel: interactive, or JSON lines."""
