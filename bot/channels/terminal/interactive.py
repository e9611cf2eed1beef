"""`leleka chat`: messages in panels, and buttons pressed by their numbers."""

import re
from collections.abc import Sequence
from contextlib import suppress

from rich.console import Console, Group
from rich.panel import Panel
from rich.text import Text as Styled

from bot.messages import Button, ButtonCallback, Event, Text, TurnResult
from bot.nlg.templates import TemplateRenderer
from bot.runtime.direct import DirectChannel

CHAT = "local"
BUTTON_NUMBER = re.compile(r"[#№]\s*(\d{1,3})")
MAX_PANEL_WIDTH = 110


async def run_interactive_chat(channel: DirectChannel, templates: TemplateRenderer, provider: str) -> None:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` editing and history, where the system has it)
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(templates.render_template("terminal.hint", text=provider), style="dim")
    buttons = _print_results(
        console, await channel.send_event(CHAT, Text(templates.render_template("terminal.greeting")))
    )
    with suppress(EOFError, KeyboardInterrupt):
        while (line := input("› ").strip()) not in ("/quit", "/exit"):
            event: Event = Text(line)
            if match := BUTTON_NUMBER.fullmatch(line):
                if not 1 <= int(match[1]) <= len(buttons):
                    console.print(templates.render_template("terminal.no_button"), style="yellow")
                    continue
                event = ButtonCallback(buttons[int(match[1]) - 1].payload)
            buttons = _print_results(console, await channel.send_event(CHAT, event)) or buttons


def _print_results(console: Console, results: Sequence[TurnResult]) -> list[Button]:
    buttons: list[Button] = []
    for message in (message for result in results for message in result.messages):
        rows = []
        for row in message.buttons:
            labels = [
                Styled(f" #{number} {button.title} ", "reverse cyan")
                for number, button in enumerate(row, len(buttons) + 1)
            ]
            rows.append(Styled("  ").join(labels))
            buttons += row
        body = Group(Styled(message.text + "\n" * bool(rows)), *rows)
        console.print(Panel(body, border_style="cyan", expand=False), width=min(MAX_PANEL_WIDTH, console.width))
    return buttons
