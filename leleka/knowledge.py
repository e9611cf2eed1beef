"""Commands for the local copy of ConceptNet."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from nlu_engine.knowledge.evidence import Method
from nlu_engine.knowledge.languages import Language

if TYPE_CHECKING:
    from nlu_engine.knowledge.index import Index

app = typer.Typer(help="Import ConceptNet, and look up facts for questions.", no_args_is_help=True)

IndexOption = Annotated[Path | None, Option(help="The index file.", show_default="LELEKA_HOME/knowledge.db")]
QuestionsArgument = Annotated[Path, Argument(help="JSON lines or a JSON array of questions, gzipped or not.")]
MethodOption = Annotated[Method, Option(help="What to take from the graph.")]


@app.command("import")
def import_edges(
    file: Annotated[Path, Argument(help="The assertions dump, or a TSV with relation, start and end columns.")],
    language: Annotated[list[Language] | None, Option(help="May be repeated.", show_default="all")] = None,
    replace: Annotated[bool, Option("--replace", help="First drop the earlier edges of those languages.")] = False,
    index: IndexOption = None,
) -> None:
    """Add the edges of a file to the index."""
    from rich.console import Console
    from rich.progress import Progress

    from nlu_engine.knowledge.dumps import read_edges
    from nlu_engine.knowledge.index import write_index

    languages = language or list(Language)
    path, console = _index_path(index), Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Importing", total=file.stat().st_size)
        edges = read_edges(file, languages, lambda done: progress.update(task, completed=done))
        counts = write_index(edges, path, languages if replace else ())
    typer.echo(f"Imported {counts.imported:,} edges into {path}")
    if counts.kept:
        typer.echo(f"Kept {counts.kept:,} edges of earlier imports")


@app.command("enrich")
def enrich_questions(file: QuestionsArgument, method: MethodOption = Method.RANKED, index: IndexOption = None) -> None:
    """Write each question as a JSON line with `context`, its list of sentences."""
    import msgspec

    from nlu_engine.knowledge.enrichment import build_context
    from nlu_engine.knowledge.question_files import read_records

    graph = open_index(index)
    for record, question in read_records(file):
        context = build_context(question, graph, method)
        record["context"] = context.sentences
        additions = [{"context": item.facts, "linked": bool(item.support.linked)} for item in context.choices]
        choices = (record if isinstance(record["question"], str) else record["question"])["choices"]
        if all(isinstance(choice, dict) for choice in choices):
            for choice, addition in zip(choices, additions, strict=True):
                choice |= addition
        else:
            record["choice_contexts"] = additions
        sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")


def open_index(given: Path | None) -> Index:
    from nlu_engine.knowledge.index import Index

    return Index(_index_path(given))


def _index_path(given: Path | None) -> Path:
    if given:
        return given
    from bot.settings import load_settings

    return load_settings().knowledge_index
