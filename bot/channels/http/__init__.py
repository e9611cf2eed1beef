"""The HTTP channel: the Rasa-compatible API, Telegram's webhook, health and metrics."""
