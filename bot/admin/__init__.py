"""The admin console: its HTTP API, its static files, and the analytics that workers collect for it."""
