"""The dialogue logic, with no I/O: state, tracking, flows and action selection. `engine` is the entry point."""
