"""The Python API and the command line. The API's classes are imported on first use, so `import leleka` is instant."""

from importlib import import_module
from typing import TYPE_CHECKING

from common.errors import InputError

__all__ = ["Button", "ChatClient", "Entity", "InputError", "Message", "ParseResult", "Parser", "Reply", "TurnError"]

if TYPE_CHECKING:
    from leleka.api.client import Button, ChatClient, Message, Reply, TurnError
    from leleka.api.parser import Entity, Parser, ParseResult

    __version__: str
else:

    def __getattr__(name):
        if name == "__version__":
            return import_module("importlib.metadata").version("leleka")
        if name not in __all__:
            raise AttributeError(f"module 'leleka' has no attribute {name!r}")
        module_name = "parser" if name in ("Entity", "Parser", "ParseResult") else "client"
        return getattr(import_module(f"leleka.api.{module_name}"), name)

    def __dir__():
        return [*__all__, "__version__"]
