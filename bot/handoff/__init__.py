"""Relaying a chat between the traveller and the agency's staff."""
