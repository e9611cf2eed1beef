"""The immutable records that make up the dialogue state."""
