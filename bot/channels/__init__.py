"""The transports that carry events and replies: Telegram, HTTP and the terminal."""
