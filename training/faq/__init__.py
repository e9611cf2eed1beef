"""Training the model that matches questions to FAQ entries."""
