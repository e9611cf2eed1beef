"""ConceptNet look-up, and multiple-choice answering that draws on it."""
