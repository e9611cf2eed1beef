"""Commands for the NLU model."""

import io
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace
from typer import Argument, Option

from common.errors import InputError
from leleka.models import read_corrections
from training.nlu.config import CPU_PRESET, FINE_TUNING, SMALL_ENCODER, SlotInput, TrainingConfig

DEFAULT_RUN = Path("runs/nlu")
DEFAULTS = CPU_PRESET.student
BY_DEVICE = "depends on the device"
CORPUS_HELP = "Our TSV directories, seq.in/seq.out/label directories, or Rasa NLU YAML. Our corpus by default."


class Split(StrEnum):
    DEV = "dev"
    TEST = "test"


def parse_lines(
    file: Annotated[Path | None, Argument(help="One text a line. Standard input by default.")] = None,
    model: Annotated[Path | None, Option(help="A bundle made by `leleka export`.")] = None,
) -> None:
    """Read one text a line, and write one JSON line for each in the shape of Rasa's /model/parse."""
    import msgspec

    from bot.registry.models import ModelRegistry
    from bot.settings import load_settings
    from nlu_engine.rasa_response import build_rasa_response
    from nlu_engine.recognizer import Recognizer

    settings = load_settings()
    recognizer = Recognizer.from_bundle(model or ModelRegistry(settings).get_active_bundle(), settings.device)
    first_error = None
    # Latin-1 maps bytes to characters one to one, so lines split at LF, CRLF or CR and are then decoded one by one.
    with io.TextIOWrapper(file.open("rb") if file else sys.stdin.buffer, "latin-1") as lines:
        for number, line in enumerate(lines, 1):
            try:
                text = line.encode("latin-1").decode("utf-8-sig").removesuffix("\n")
                response = build_rasa_response(recognizer.predict_text(text), recognizer.manifest.synonyms)
            except (InputError, UnicodeDecodeError) as error:
                # Every line gets a line back, so a caller that waits for one never hangs.
                response = {"error": str(error)}
                first_error = first_error or f"line {number}: {error}"
            sys.stdout.buffer.write(msgspec.json.encode(response) + b"\n")
            sys.stdout.buffer.flush()
    if first_error:
        raise InputError(first_error)


def train_nlu(
    corpus: Annotated[Path | None, Argument(help=CORPUS_HELP)] = None,
    out: Annotated[Path, Option(help="The directory for the run.")] = DEFAULT_RUN,
    quick: Annotated[bool, Option("--quick", help="Four layers, a few epochs and no teacher.")] = False,
    from_bundle: Annotated[
        Path | None, Option(help="Fine-tune this exported model, with no teacher and no download.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue from the last finished epoch.")] = False,
    teacher: Annotated[
        str | None, Option(help="An encoder to train and distil, a finished run, or `none`.", show_default=BY_DEVICE)
    ] = None,
    teacher_epochs: Annotated[int | None, Option(min=1, show_default=BY_DEVICE)] = None,
    encoder: Annotated[str, Option(help="A hub name or a directory.")] = SMALL_ENCODER,
    layers: Annotated[int | None, Option(min=1, help="The encoder's layers to keep.", show_default="all")] = None,
    width: Annotated[
        float | None,
        Option(min=0.01, max=1, help="The share of heads and neurons to keep.", show_default=BY_DEVICE),
    ] = None,
    vocabulary: Annotated[int, Option(min=1000, help="SentencePiece pieces to keep.")] = DEFAULTS.vocabulary,
    slot_input: Annotated[SlotInput, Option(help="What the slot head sees.")] = DEFAULTS.slot_input,
    crf: Annotated[bool, Option(help="Learn which tags follow which.")] = DEFAULTS.crf,
    intent_weight: Annotated[float, Option(min=0, max=1, help="λ in λ·intent + (1−λ)·slots.")] = DEFAULTS.intent_weight,
    epochs: Annotated[int | None, Option(min=1, show_default=BY_DEVICE)] = None,
    rate: Annotated[
        float | None, Option(min=0, max=1, help="The encoder's peak learning rate.", show_default=BY_DEVICE)
    ] = None,
    teacher_rate: Annotated[float | None, Option(min=0, max=1, show_default=BY_DEVICE)] = None,
    augment: Annotated[bool, Option(help="Vary values, spelling and case.")] = DEFAULTS.augment,
    seed: Annotated[int, Option(min=0, max=2**32)] = DEFAULTS.seed,
    corrections: Annotated[
        bool | None, Option(help="Add those made in `leleka desk`.", show_default="with our corpus")
    ] = None,
) -> None:
    """Train the NLU model."""
    from training.fitting import console
    from training.nlu.dataset import TrainingDataset
    from training.nlu.distillation import prepare_teacher, select_preset
    from training.nlu.loop import train_nlu_model

    dataset = TrainingDataset.from_path(corpus)
    if (corpus is None if corrections is None else corrections) and (examples := read_corrections()):
        dataset = dataset.add_corrections(examples)
        console.print(f"Corrections added: {len(examples)}")
    for note in dataset.corpus.ignored:
        console.print(f"Ignored: {note}")

    def apply_options(config: TrainingConfig, **overrides: object) -> TrainingConfig:
        shared = {"vocabulary": vocabulary, "slot_input": slot_input, "crf": crf, "intent_weight": intent_weight}
        given = {name: value for name, value in overrides.items() if value is not None}
        return replace(config.scale_to_corpus(len(dataset.corpus.train)), augment=augment, seed=seed, **shared, **given)

    preset = select_preset(out if resume else None)
    student = preset.quick if quick else preset.student
    if from_bundle:
        if quick or layers or width or encoder != SMALL_ENCODER:
            raise InputError("--from-bundle keeps the bundle's encoder: omit --quick, --encoder, --layers and --width")
        student = replace(FINE_TUNING, initial_bundle=str(from_bundle))
    if not teacher:
        teacher = "none" if quick or from_bundle else preset.teacher.encoder if encoder == SMALL_ENCODER else encoder
    teacher_state = None
    if teacher != "none":
        config = apply_options(preset.teacher, encoder=teacher, epochs=teacher_epochs, learning_rate=teacher_rate)
        teacher_state = prepare_teacher(config, dataset, out / "teacher", resume)
    config = apply_options(student, encoder=encoder, layers=layers, width=width, epochs=epochs, learning_rate=rate)
    run = train_nlu_model(config, dataset, out, teacher_state, resume).run
    minutes = run.cpu_minutes + (teacher_state.run.cpu_minutes if teacher_state else 0)
    console.print(f"Trained in {minutes:.1f} CPU-minutes. Next: leleka export {out}")


def evaluate_nlu(
    corpus: Annotated[Path | None, Argument(help=CORPUS_HELP)] = None,
    model: Annotated[Path | None, Option(help="A bundle or a training run.", show_default="the one in use")] = None,
    split: Annotated[Split, Option(help="Choose settings on dev, and keep test for the end.")] = Split.TEST,
    out: Annotated[Path, Option(help="The directory for the report.")] = Path("runs/report"),
) -> None:
    """Score a model and write a report with per-label scores, confusion matrices and the worst errors."""
    from bot.registry.models import ModelRegistry
    from bot.settings import load_settings
    from training.nlu.dataset import TrainingDataset
    from training.nlu.example import list_messages
    from training.nlu.report import open_model, write_report

    settings = load_settings()
    splits = TrainingDataset.from_path(corpus).corpus
    examples = splits.test if split is Split.TEST else splits.dev
    if not examples:
        raise InputError(f"{corpus} has no test split; add one, or pass --split dev")
    predict_batch, epochs = open_model(model or ModelRegistry(settings).get_active_bundle(), settings.device)
    pairs = list(zip(examples, predict_batch(*list_messages(examples)), strict=True))
    typer.echo(write_report(pairs, epochs, splits.train, out))
    typer.echo(f"Report: {out / 'report.md'}")


def evaluate_heads(
    english: Annotated[
        Path | None, Option(help="English ATIS as seq.in directories. Without it, only Ukrainian.")
    ] = None,
    epochs: Annotated[int | None, Option(min=1, show_default="5 in English, 8 in Ukrainian")] = None,
    rate: Annotated[float, Option(min=0, max=1, help="The encoder's peak learning rate.")] = 1e-4,
    out: Annotated[Path, Option(help="Finished cells are kept here and not trained again.")] = Path("runs/table"),
) -> None:
    """Train BERT-base with each slot head, and print the scores beside those of the reference thesis."""
    from training.nlu.table import make_table

    typer.echo(make_table(english, epochs, rate, out))
