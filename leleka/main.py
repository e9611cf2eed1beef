"""The `leleka` command. Each command imports what it needs when it runs, so start-up stays short."""

import sys
import warnings
from typing import Annotated

import typer

import leleka
from common.errors import InputError
from leleka import (
    admin,
    agency,
    belief,
    chat,
    corpus,
    doctor,
    exporting,
    faq,
    holds,
    knowledge,
    models,
    nlu,
    policy,
    qa,
    serve,
    timetable,
)

TRAINING_PACKAGES = {
    "gymnasium",
    "huggingface_hub",
    "matplotlib",
    "safetensors",
    "tokenizers",
    "torch",
    "torchcrf",
    "transformers",
}

app = typer.Typer(help="A Ukrainian flight assistant.", no_args_is_help=True, pretty_exceptions_enable=False)
train = typer.Typer(help="Train a model.", no_args_is_help=True)
evaluate = typer.Typer(help="Score a model.", no_args_is_help=True)

app.command("serve")(serve.serve_bot)
app.command("chat")(chat.run_chat)
app.command("desk")(admin.serve_admin_console)
app.command("agency")(agency.configure_agency)
app.command("doctor")(doctor.run_doctor)
app.command("parse")(nlu.parse_lines)
app.command("ask")(qa.answer_question)
app.command("export")(exporting.export_model)
app.command("retrain")(policy.run_retraining)
app.command("check")(corpus.check_corpus_files)
app.command("backup")(serve.back_up_store)
app.command("restore")(serve.restore_store)
train.command("nlu")(nlu.train_nlu)
train.command("corrections")(models.train_corrections)
train.command("belief")(belief.train_belief)
train.command("policy")(policy.train_policy)
train.command("qa")(qa.train_qa)
train.command("faq")(faq.train_faq)
train.command("words")(corpus.train_words)
evaluate.command("nlu")(nlu.evaluate_nlu)
evaluate.command("policy")(policy.evaluate_policy)
evaluate.command("qa")(qa.evaluate_qa)
evaluate.command("heads")(nlu.evaluate_heads)

app.add_typer(timetable.app, name="timetable")
app.add_typer(holds.app, name="holds")
app.add_typer(knowledge.app, name="knowledge")
app.add_typer(train, name="train")
app.add_typer(models.model_app, name="model")
app.add_typer(evaluate, name="evaluate")


def print_version(is_requested: bool) -> None:
    if is_requested:
        typer.echo(f"leleka {leleka.__version__}")
        raise typer.Exit


@app.callback()
def handle_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Sanic, which rasa-sdk imports, warns on every start of an installation that has no cached bytecode.
    warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*sanic")
    try:
        app(prog_name="leleka")
    except (InputError, OSError) as error:
        sys.exit(f"leleka: {error}")
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in TRAINING_PACKAGES:
            raise
        sys.exit(f"leleka: this command needs {error.name}. Run it through ./run, or pip install '.[train]'")
