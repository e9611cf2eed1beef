"""The Telegram channel. python-telegram-bot confirms updates from memory, so ingestion and the outbox are custom."""
