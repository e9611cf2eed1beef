"""Loading and checking the templates in `responses/`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import cached_property
from hashlib import sha256
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import jinja2

from bot.agency import AgencySettings
from bot.nlg.filters import FILTERS, RESPONSES
from bot.nlg.samples import create_sample_values
from common.errors import InputError
from common.yaml_files import read_yaml

FLOW_FILES = sorted((RESPONSES / "flows").iterdir(), key=lambda file: (file.name != "search.yaml", file.name))
FILES = (RESPONSES / "trip.yaml", RESPONSES / "channels.yaml", *FLOW_FILES)
STAMP_DIRECTORY = Path(__file__).with_name("__pycache__")

# Messages are sent as plain text, so nothing is escaped.
_ENVIRONMENT = jinja2.Environment(undefined=jinja2.StrictUndefined, autoescape=False, optimized=False)
_ENVIRONMENT.filters.update(FILTERS)

Template = Callable[[dict[str, Any]], str]
Templates = Mapping[str, tuple[Template, ...]]


class TemplateRenderer:
    """`variant` rotates through the variants of each template."""

    def __init__(
        self, templates: Templates, today: date, variant: int = 0, agency: AgencySettings | None = None
    ) -> None:
        self.today = today
        self._templates = templates
        self._variant = variant
        self._agency = agency or AgencySettings()

    def has_template(self, name: str) -> bool:
        return name in self._templates

    def render_template(self, name: str, /, **values: Any) -> str:
        variants = self._templates[name]
        values["today"], values["agency"] = self.today, self._agency
        return variants[self._variant % len(variants)](values)


class _LazyTemplate:
    """Compiled on first use, since compiling every template would take a sixth of the start-up time."""

    def __init__(self, source: str) -> None:
        self._source = source

    @cached_property
    def _compiled(self) -> jinja2.Template:
        template = _ENVIRONMENT.from_string(self._source)
        template.globals = {}  # Each render would copy Jinja's empty ChainMap twice, which takes longer than the text.
        return template

    def __call__(self, values: dict[str, Any]) -> str:
        return self._compiled.render(values) if "{" in self._source else self._source


def load_templates(files: Iterable[Traversable] = FILES, stamp_directory: Path = STAMP_DIRECTORY) -> Templates:
    """Each name's variants. Every one is rendered once, and all errors are reported together.

    An empty file in `stamp_directory` names the digest of sources that have passed that check, which is then skipped.
    """
    sources = [
        (file.name, name, variants)
        for file in files
        for name, variants in _flatten_tree(read_yaml(file, dict[str, Any]))
    ]
    digest = sha256(repr(sources).encode()).hexdigest()
    if not (stamp_path := stamp_directory / f"templates.{digest}.checked").exists():
        _check_sources(sources)
        with suppress(OSError):  # A read-only installation checks on every start.
            stamp_directory.mkdir(exist_ok=True)
            stamp_path.touch()
    return {name: tuple(map(_LazyTemplate, variants)) for _, name, variants in sources}


def _check_sources(sources: list[tuple[str, str, list[str]]]) -> None:
    samples, errors = create_sample_values(), []
    for file_name, name, variants in sources:
        try:
            for source in variants:
                if not (isinstance(source, str) and source.strip()):
                    raise ValueError("it has no text")
                _LazyTemplate(source)(samples)
        except Exception as error:
            errors.append(f"{file_name}, `{name}`: {error}")
    if errors:
        raise InputError("bad templates: " + "; ".join(errors))


def _flatten_tree(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    for key, node in tree.items():
        if isinstance(node, dict):
            yield from _flatten_tree(node, f"{prefix}{key}.")
        else:
            yield prefix + key, node if isinstance(node, list) and node else [node]
