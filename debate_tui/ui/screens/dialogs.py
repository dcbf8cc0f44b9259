"""Small windows over a screen. Whatever they are given is shown as text, never as markup."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from debate_tui.common.text import clean
from debate_tui.ui.actions import bindings_of
from debate_tui.ui.markdown.spans import Span
from debate_tui.ui.widgets.pane import Frame, Pane

if TYPE_CHECKING:
    from debate_tui.ui.app import DebateApp

_STYLES: list[str | PurePath] = ["../styles/forms.tcss", "../styles/dialogs.tcss"]

Result = TypeVar("Result")
Choices = Sequence[tuple[str, Result]]


def literal(text: str) -> Text:
    return Text(clean(text))


def narrowing(choices: Choices[Result]) -> Callable[[str], Choices[Result]]:
    """For a Picker that keeps the choices with every typed word."""
    return lambda typed: [each for each in choices if all(word in each[0].lower() for word in typed.lower().split())]


class Dialog(ModalScreen[Result | None], Generic[Result]):
    """Gives None when cancelled."""

    CSS_PATH = _STYLES
    BINDINGS = [Binding("escape,ctrl+c", "cancel", "Cancel")]
    app: DebateApp

    def __init__(self, title: str, message: str = "") -> None:
        super().__init__()
        self._heading, self._message = title, message

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = literal(self._heading)
            box.border_subtitle = "enter confirms · esc cancels"
            if self._message:
                yield Static(literal(self._message), classes="message")
            yield from self.fields()

    def fields(self) -> ComposeResult:
        yield from ()

    def action_cancel(self) -> None:
        self.dismiss(None)


class Picker(Dialog[Result]):
    """A list to choose from. Given a function instead, it lists what that finds as the user types."""

    BINDINGS = [Binding("down,j", "move(1)", "Down"), Binding("up,k", "move(-1)", "Up")]

    def __init__(
        self, title: str, choices: Choices[Result] | Callable[[str], Choices[Result]], message: str = ""
    ) -> None:
        super().__init__(title, message)
        self._find = choices if callable(choices) else None
        self._choices = choices("") if callable(choices) else choices

    def fields(self) -> ComposeResult:
        if self._find:
            yield Input(placeholder="Type to search", compact=True)
        yield OptionList(*(literal(label) for label, _ in self._choices), compact=True)

    def on_mount(self) -> None:
        self.query_one(OptionList).action_first()

    def on_input_changed(self, event: Input.Changed) -> None:
        assert self._find
        self._choices = self._find(event.value)
        self.query_one(OptionList).set_options(literal(label) for label, _ in self._choices).action_first()

    def on_input_submitted(self) -> None:
        self.query_one(OptionList).action_select()

    def action_move(self, step: int) -> None:
        options = self.query_one(OptionList)
        (options.action_cursor_down if step > 0 else options.action_cursor_up)()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._choices[event.option_index][1])


class Ask(Dialog[str]):
    def __init__(self, title: str, message: str = "", value: str = "") -> None:
        super().__init__(title, message)
        self._value = value

    def fields(self) -> ComposeResult:
        yield LineInput(clean(self._value), compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())


class LineInput(Input):
    """Keeps all of a pasted text, where Textual's keeps its first line."""

    def on_paste(self, event: events.Paste) -> None:
        event.text = " ".join(clean(event.text.replace("\r", "\n")).split())


class Reader(ModalScreen[None]):
    """Markdown in a pane of its own."""

    CSS_PATH = _STYLES
    BINDINGS = [*bindings_of("reader"), Binding("q,question_mark,enter,ctrl+c", "back", "Close")]
    app: DebateApp

    def __init__(self, title: str, markdown: str, source: str | None = None) -> None:
        super().__init__()
        self._pane, self._markdown, self._source = Pane(title), markdown, source

    def compose(self) -> ComposeResult:
        yield self._pane

    def on_mount(self) -> None:
        self._pane.frame = Frame(self._pane.frame.title, pills=(Span(" esc closes ", self.app.colours.muted),))
        self._pane.source = self._source
        self._pane.show_markdown(self._markdown)

    def action_copy(self) -> None:
        self.app.copy_from(self)

    def action_back(self) -> None:
        self.dismiss()
