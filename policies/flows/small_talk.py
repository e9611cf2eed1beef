"""Courtesy, remarks, pauses and emergencies. None of them changes the trip."""

from types import MappingProxyType

from nlu_engine.frame import Act
from policies.flows.base import Flow
from policies.state.trip import Trip
from policies.turn import Turn


class SmallTalkFlow(Flow):
    name = "small_talk"
    trigger_acts = frozenset(
        {Act.GREET, Act.THANK, Act.BYE, Act.HELP, Act.REMARK, Act.PAUSE, Act.RESUME, Act.EMERGENCY, Act.COMPLAINT}
    )
    commands = MappingProxyType({"help": Act.HELP})

    def handle_frame(self, turn: Turn) -> None:
        act = (
            Act.EMERGENCY
            if turn.has_act([Act.EMERGENCY])
            else next(a for a in turn.frame.acts if a in self.trigger_acts)
        )
        has_trip = turn.state.trip != Trip()
        if act is Act.GREET and not (has_trip or turn.frame.mentions):
            turn.add_act("welcome")
        elif act is Act.REMARK and not has_trip:
            turn.add_act("remark_without_trip")
        else:
            turn.add_act(act)
        if act is Act.HELP and turn.context.has_quiz:
            turn.add_act("quiz.help")
        turn.remove_acts(self.trigger_acts, default=act)
        if act in (Act.REMARK, Act.PAUSE, Act.RESUME, Act.EMERGENCY):
            turn.update_state(repeat_count=0)  # The user has not failed to answer, so the prompt needs no explanation.
