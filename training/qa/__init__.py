"""Training and scoring the model that answers multiple-choice questions."""
