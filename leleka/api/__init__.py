"""The classes that `leleka` exports."""
