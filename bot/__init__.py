"""The turn, its channels and its stores."""
