"""The orchestrator of a turn: parse, advance the dialogue, run its queries, render and commit."""
