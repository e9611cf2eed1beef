"""Ukrainian text that code outside the dialogue needs: flat YAML files of `str.format` templates in `responses/`."""

from functools import cache
from importlib.resources import files

from common.yaml_files import read_yaml


def format_text(file_stem: str, key: str, /, **values: object) -> str:
    """Format the template `key` of `responses/{file_stem}.yaml` with `values`."""
    return _load_templates(file_stem)[key].format(**values)


@cache
def _load_templates(file_stem: str) -> dict[str, str]:
    return read_yaml(files("leleka_responses") / f"{file_stem}.yaml", dict[str, str])
