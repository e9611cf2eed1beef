"""Grammars that parse text into dates, times, numbers and other values. They do not depend on the semantic frame."""
