"""Errors, atomic file writes, versioned decoding and batching. Every other package may import it."""
