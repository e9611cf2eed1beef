"""Commands for the model that answers multiple-choice questions."""

from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace
from typer import Argument, Option

from leleka.knowledge import IndexOption, MethodOption, QuestionsArgument, open_index
from nlu_engine.knowledge.answers import Basis
from training.qa.run import QaTrainingConfig

DEFAULT_RUN = Path("runs/qa")
DEFAULTS = QaTrainingConfig()
BASIS_NOTES = {
    Basis.GRAPH: " of the evidence, from the graph alone",
    Basis.FEATURES: "; this model does not read facts as text",
}


def answer_question(
    question: Annotated[str, Argument(help="In English or Ukrainian.")],
    choice: Annotated[list[str] | None, Option(help="A possible answer. Give two or more.")] = None,
    model: Annotated[Path | None, Option(help="A bundle from `leleka export`.", show_default="LELEKA_QA_MODEL")] = None,
    index: IndexOption = None,
    json: Annotated[bool, Option("--json", help="Every choice with its facts, as one JSON line.")] = False,
) -> None:
    """Pick the likeliest choice, and show the facts behind it. With no model, answer from the graph alone."""
    import msgspec

    from bot.settings import load_settings
    from nlu_engine.knowledge.answerer import load_answerer
    from nlu_engine.knowledge.questions import Question

    parsed_question, graph = Question(question, tuple(choice or ())), open_index(index)
    options = load_answerer(model or load_settings().qa_model, graph).rank_choices(parsed_question)
    if json:
        typer.echo(msgspec.json.encode(options))
        return
    best, *others = options
    if best.basis is Basis.ABSTAINED:
        tied_facts = [fact for option in options for fact in option.facts]
        cause = "the graph supports several choices equally" if tied_facts else "the graph supports none of the choices"
        typer.echo("\n  ".join([f"No answer: {cause}.", *tied_facts]))
        return
    typer.echo(f"{best.text} ({best.confidence:.0%}{BASIS_NOTES.get(best.basis, '')})")
    for fact in best.facts or ("No facts about it were used.",):
        typer.echo(f"  {fact}")
    typer.echo("Others: " + ", ".join(f"{option.text} ({option.confidence:.0%})" for option in others))


def train_qa(
    questions: QuestionsArgument,
    out: Annotated[Path, Option(help="The directory for the run.")] = DEFAULT_RUN,
    resume: Annotated[bool, Option("--resume", help="Continue from the last save.")] = False,
    method: MethodOption = DEFAULTS.method,
    facts: Annotated[
        int, Option(min=0, help="How many of a choice's facts the encoder reads as text.")
    ] = DEFAULTS.facts,
    encoder: Annotated[str, Option(help="A hub name or a directory.")] = DEFAULTS.encoder,
    layers: Annotated[int, Option(min=1, help="The most layers to keep.")] = DEFAULTS.layers,
    frozen: Annotated[float, Option(min=0, max=1, help="The share of layers that is not trained.")] = DEFAULTS.frozen,
    feed_forward: Annotated[
        bool, Option(help="Train these blocks too, beside attention.")
    ] = not DEFAULTS.attention_only,
    epochs: Annotated[int, Option(min=1)] = DEFAULTS.epochs,
    rate: Annotated[float, Option(min=0, max=1, help="The encoder's peak learning rate.")] = DEFAULTS.learning_rate,
    dropout: Annotated[float, Option(min=0, max=0.9, help="Useful from the second epoch on.")] = DEFAULTS.dropout,
    held_out: Annotated[int, Option(min=1, help="The number of validation questions.")] = DEFAULTS.held_out,
    seed: Annotated[int, Option(min=0, max=2**32)] = DEFAULTS.seed,
    index: IndexOption = None,
) -> None:
    """Train a model to answer multiple-choice questions."""
    graph = open_index(index)
    from training.fitting import console
    from training.qa.loop import train_qa_model

    shape = {"encoder": encoder, "layers": layers, "frozen": frozen, "attention_only": not feed_forward}
    training_config = replace(
        DEFAULTS,
        dropout=dropout,
        method=method,
        facts=facts,
        epochs=epochs,
        learning_rate=rate,
        held_out=held_out,
        seed=seed,
        **shape,
    )
    run = train_qa_model(training_config, questions, graph, out, resume).run
    console.print(f"Trained in {run.cpu_seconds / 60:.1f} CPU-minutes. Next: leleka export {out}")


def evaluate_qa(
    questions: QuestionsArgument,
    model: Annotated[
        list[Path] | None,
        Option(help="A bundle, a run, or `graph` for no model. Repeat it to compare.", show_default=str(DEFAULT_RUN)),
    ] = None,
    index: IndexOption = None,
) -> None:
    """Print accuracy with 95% intervals, on all questions and on those that the graph links to a choice."""
    from nlu_engine.knowledge.question_files import read_labelled_questions
    from training.qa.evaluation import compare_models

    typer.echo(compare_models(model or [DEFAULT_RUN], read_labelled_questions(questions), open_index(index)))


def export_qa(run: Path, out: Path, questions: Path | None, index: Path | None) -> None:
    graph = open_index(index)
    from export.qa_bundle import export_bundle
    from training.qa.checkpoint import Checkpoint

    checkpoint = Checkpoint.from_directory(run)
    provenance = export_bundle(checkpoint, questions or Path(checkpoint.run.questions), graph, out).provenance
    typer.echo(f"int8: the answer agrees with torch on {provenance['agreement_with_torch']}% of held-out questions")
    for engine, accuracy in provenance["held_out"].items():
        typer.echo(f"{engine}: held-out accuracy {accuracy}")
    typer.echo(f'Try it: leleka ask "Where do fish live?" --choice river --choice desk --model {out}')
