"""`leleka doctor`: read-only diagnostics."""
