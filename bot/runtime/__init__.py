"""Runs the dialogue over the store: turns, effects, timers, rate limits and metrics."""
