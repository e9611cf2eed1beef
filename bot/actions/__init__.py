"""The dialogue's queries and writes, as rasa-sdk actions."""
