"""A graph small enough to read, and questions that it answers."""

import json
from itertools import permutations

from nlu_engine.knowledge.dumps import read_edges
from nlu_engine.knowledge.index import Index, write_index
from nlu_engine.knowledge.languages import Language

HOMES = {"fish": "river", "bee": "hive", "camel": "desert", "bear": "forest", "риба": "річка"}
TABLE = (
    "relation\tstart\tend\tweight\tsurface_text\n"
    + "".join(f"AtLocation\t{animal}\t{home}\t2\t\n" for animal, home in HOMES.items())
    + "AtLocation\tfish\tmarket\t1\t*You can buy [[a fish]] at [[the market]]\n"
    "HasA\taquarium\tfish\t\t\n"
    "UsedFor\tmarket\tbuy food\t1\t\n"
    "CreatedBy\thoney\tbee\t1\t\n"
)


def import_table(directory, text=TABLE):
    directory.mkdir(exist_ok=True)
    (directory / "edges.tsv").write_text(text, "utf-8")
    write_index(read_edges(directory / "edges.tsv", list(Language)), directory / "knowledge.db")
    return Index(directory / "knowledge.db")


def build_question_line(stem, choices, answer=None, concept=None):
    labelled = [{"label": label, "text": text} for label, text in zip("ABCDE", choices, strict=False)]
    key = {"answerKey": "ABCDE"[choices.index(answer)]} if answer else {}
    return json.dumps(key | {"question": {"stem": stem, "question_concept": concept, "choices": labelled}}) + "\n"


def write_questions(file):
    lines = [
        build_question_line(f"where is the {animal}?", choices, home, animal)
        for size in (2, 3)
        for choices in permutations(list(HOMES.values())[:4], size)
        for animal, home in HOMES.items()
        if home in choices
    ]
    file.write_text("".join(lines))
    return file
