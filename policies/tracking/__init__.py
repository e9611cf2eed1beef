"""Pure reducers from one dialogue state to the next."""
