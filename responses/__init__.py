"""The bot's words: Ukrainian templates and the default FAQ."""
