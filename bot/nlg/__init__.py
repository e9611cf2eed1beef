"""From what the bot has decided to Ukrainian messages."""
