"""/ask: a multiple-choice question, answered beside the search."""

from nlu_engine.knowledge.answers import Basis
from nlu_engine.knowledge.questions import MAX_CHOICE_COUNT, MAX_CHOICE_LENGTH, MAX_QUESTION_LENGTH
from policies.events import SlashCommand
from policies.flows.base import Flow
from policies.queries import AnswerQuiz, Steps
from policies.turn import Turn

COMMAND = "ask"
MAX_FACT_LENGTH = 300
MAX_FACT_COUNT = 5


class QuizFlow(Flow):
    name = "quiz"

    def has_command(self, turn: Turn, name: str) -> bool:
        return name == COMMAND and turn.context.has_quiz

    def handle_command(self, turn: Turn, command: SlashCommand) -> Steps:
        turn.is_complete = True
        answer = yield AnswerQuiz(command.text)
        if answer is None:
            turn.add_act("quiz.usage", count=MAX_CHOICE_COUNT, total=MAX_QUESTION_LENGTH, length=MAX_CHOICE_LENGTH)
            return
        if answer.basis is Basis.ABSTAINED:
            turn.add_act("quiz.abstained")
            return
        template = "quiz.graph_answer" if answer.basis is Basis.GRAPH else "quiz.answer"
        turn.add_act(template, text=answer.text, count=round(100 * answer.confidence))
        facts = [fact[:MAX_FACT_LENGTH] for fact in answer.facts[:MAX_FACT_COUNT]]
        turn.add_act("quiz.facts" if facts else "quiz.no_facts", items=facts)
        if facts and answer.basis is Basis.FEATURES:
            turn.add_act("quiz.unread_facts")
