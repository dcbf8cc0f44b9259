"""One setting in the form: its control, and a line for its help, its source or its mistake."""

from __future__ import annotations

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Input, Label

from debate_tui.config.schema import Address
from debate_tui.ui.screens.dialogs import literal
from debate_tui.ui.widgets.choice import Choice, as_labels


class Field(Vertical):
    """Empty means that the file leaves it unset, and the value from the layers below shows through."""

    class Edited(Message):
        def __init__(self, field: Field, text: str) -> None:
            super().__init__()
            self.field, self.text = field, text

    def __init__(self, address: Address, text: str, inherited: str, choices: Sequence[str], help_: str) -> None:
        super().__init__()
        self.address, self._help = address, help_
        self._source = Label(classes="remark")
        self._hint = Label(literal(help_), classes="hint")
        self.control: Input | Choice
        shows_through = f"({inherited or 'unset'})"
        if choices:
            self.control = Choice(address[-1], {"": shows_through, **as_labels(*choices)}, text)
        else:
            self.control = Input(text, placeholder=shows_through, compact=True)

    def compose(self) -> ComposeResult:
        yield Horizontal(Label(literal(self.address[-1]), classes="name"), self.control, self._source, classes="row")
        yield self._hint

    def explain(self, source: str, mistake: str | None, *, overridden: bool) -> None:
        self._source.update(literal(source))
        self._source.set_class(overridden, "caution")
        self._hint.update(literal(f"✗ {mistake}" if mistake else self._help))
        self._hint.set_class(bool(mistake), "mistake")

    def on_input_changed(self, event: Input.Changed | Choice.Changed) -> None:
        event.stop()
        self.post_message(self.Edited(self, event.value))

    on_choice_changed = on_input_changed
