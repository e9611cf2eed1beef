"""The simulated user, the agents that learn from it, and retraining from logs."""
