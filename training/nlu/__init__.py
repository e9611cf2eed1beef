"""Training and scoring the model that reads messages."""
