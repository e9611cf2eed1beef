"""Checks of `.env` and of variable names, for the mistakes that python-dotenv and pydantic pass over silently."""

import io
import logging
import re
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from dotenv.parser import parse_stream

from common.errors import InputError

PREFIX = "LELEKA_"
MIN_TYPO_SIMILARITY = 0.8
FREE_TEXT_NAMES = ("LELEKA_CONTACT", "LELEKA_PAYMENT_DETAILS", "LELEKA_TERMS")  # These may contain « # 12».

logger = logging.getLogger(__name__)


def check_env_file(path: Path, known_names: Collection[str]) -> list[str]:
    """Return the names that `path` assigns. Raise `InputError` if a setting would be dropped or truncated."""
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:  # UTF-16 without a byte order mark decodes, with a NUL after each ASCII character.
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8")
    names = []
    for binding in parse_stream(io.StringIO(text)):
        statement = binding.original.string.lstrip()
        line_number = binding.original.line + binding.original.string.removesuffix(statement).count("\n")
        if binding.key:
            names.append(binding.key)
        # Messages never quote a value, because it may be a secret.
        match = re.match(r"(?:export |set )?\W*(\w+)\s*(.?)(.*)", statement, re.DOTALL)
        if not match or statement.startswith("#") or (name := match[1].upper()) not in known_names:
            continue
        if (binding.key or name).upper() != name or match[2] != "=" or statement.startswith("set "):
            raise InputError(f"{path}, line {line_number}: write the setting as {name}=value")
        if binding.error:
            problem = "has an unclosed quote or text after its closing quote"
        elif _is_truncated(name, match[3], binding.value or ""):
            problem = "would be cut at ' #', which starts a comment"
        else:
            continue
        raise InputError(f"{path}, line {line_number}: {name} {problem}; enclose the whole value: {name}='…'")
    return names


def check_variable_names(names: Iterable[str], known_names: Collection[str]) -> None:
    """Raise `InputError` for misspelt settings. Other `LELEKA_` names may be a container's, so they get a warning."""
    if errors := list(_find_typos(sorted({name.upper() for name in names} - set(known_names)), known_names)):
        raise InputError("; ".join(errors))


def _find_typos(unknown_names: Iterable[str], known_names: Collection[str]) -> Iterator[str]:
    names_by_suffix = {name.removeprefix(PREFIX): name for name in known_names}
    for name in unknown_names:
        if name.startswith(PREFIX):
            suffix = name.removeprefix(PREFIX)
            (nearest,) = get_close_matches(suffix, names_by_suffix, n=1, cutoff=0)
            message = f"{name} is not a setting; the nearest one is {names_by_suffix[nearest]}"
            if get_close_matches(suffix, [nearest], cutoff=MIN_TYPO_SIMILARITY):
                yield message
            else:
                _warn_once(message)


@cache
def _warn_once(message: str) -> None:
    logger.warning("%s", message)


def _is_truncated(name: str, raw_value: str, value: str) -> bool:
    """`48 # hours` ends in a comment, but `office #12` may not."""
    if raw_value.lstrip().startswith(("'", '"')) or not value:
        return False
    is_secret = name.endswith(("TOKEN", "SECRET"))
    return bool(re.search(r"\s#" if name in FREE_TEXT_NAMES else r"\s#\S" if is_secret else r"\s#\d", raw_value))
