"""The error that the command line shows as one line instead of a traceback."""


class InputError(Exception):
    """A bad argument, setting or file. The message names the cause and, where there is one, the fix."""
