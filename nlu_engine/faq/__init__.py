"""Matching a question to the entries of an FAQ."""
