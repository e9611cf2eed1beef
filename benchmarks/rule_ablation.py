"""What each rule around the model is worth: the cases in tests/conversations that it touches, replayed without it."""

import asyncio
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from booking_tasks import CONVERSATIONS_DIRECTORY, load_tasks, open_agency, play_task
from conversation_cases import find_wrong_fields, read_cases
from dialogue_client import open_dialogue

from bot.assistant import Assistant
from bot.dialogue import parser
from bot.settings import Settings
from nlu_engine.resolvers import repairs
from policies.tracking import rescoring

type Case = dict[str, Any]


class Ablation:
    """Wraps every rule, to record the cases in which it changes its input and to disable one at a time."""

    def __init__(self) -> None:
        self.touched_cases: defaultdict[str, set[str]] = defaultdict(set)
        self.case_name = self.disabled_rule = ""
        rescoring.RULES = tuple(self._wrap_rule(rule, input_index=1) for rule in rescoring.RULES)
        repairs.label_offer_words = self._wrap_rule(repairs.label_offer_words, input_index=1)
        repairs.reconcile_spans = self._wrap_rule(repairs.reconcile_spans, input_index=0)
        parser.add_prompted_values = self._wrap_rule(parser.add_prompted_values, input_index=0)

    def _wrap_rule(self, rule: Callable[..., Any], input_index: int) -> Callable[..., Any]:
        def apply_rule(*arguments: Any) -> Any:
            if rule.__name__ == self.disabled_rule:
                return arguments[input_index]
            result = rule(*arguments)
            if not self.disabled_rule and result != arguments[input_index]:
                self.touched_cases[rule.__name__].add(self.case_name)
            return result

        self.touched_cases[rule.__name__] = set()
        return apply_rule


async def find_passing_cases(assistant: Assistant, ablation: Ablation, cases: list[Case]) -> set[str]:
    passed = set()
    for is_task, open_client in ((True, open_agency), (False, open_dialogue)):
        with tempfile.TemporaryDirectory() as home:
            async with open_client(assistant, Settings(home=Path(home), REDIS_URL=None)) as client:
                for case in (case for case in cases if ("steps" in case) is is_task):
                    ablation.case_name = case["name"]
                    errors = (
                        (await play_task(client, assistant, case))[0]
                        if is_task
                        else await find_wrong_fields(client, case)
                    )
                    passed |= set() if errors else {case["name"]}
    return passed


async def print_ablation(home: Path) -> None:
    assistant, ablation = Assistant.from_settings(Settings(home=home, REDIS_URL=None, exploration=0)), Ablation()
    cases = [*load_tasks(sorted(CONVERSATIONS_DIRECTORY.glob("tasks/*.jsonl")))]
    cases += read_cases(sorted(CONVERSATIONS_DIRECTORY.glob("*.yaml")))
    passed = await find_passing_cases(assistant, ablation, cases)
    print(f"{len(passed)} of {len(cases)} cases pass\n{'rule':28}touched  fixed  broken")
    for rule, names in ablation.touched_cases.items():
        ablation.disabled_rule = rule
        passed_without = await find_passing_cases(assistant, ablation, [c for c in cases if c["name"] in names])
        print(f"{rule:28}{len(names):7}{len(names & passed - passed_without):7}{len(passed_without - passed):8}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        asyncio.run(print_ablation(Path(directory)))
