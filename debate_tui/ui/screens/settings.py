"""The settings form, made from the schema."""

from __future__ import annotations

import re

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget
from textual.widgets import Button, Label, Tab, Tabs

from debate_tui.common import paths
from debate_tui.common.errors import Code, DebateError
from debate_tui.common.text import count
from debate_tui.config import schema
from debate_tui.config.draft import Draft
from debate_tui.config.formats import format_files, load_format
from debate_tui.config.schema import Address, setting_at
from debate_tui.config.settings import PROJECT_FILE, load_settings
from debate_tui.ui import flows
from debate_tui.ui.actions import ACTIONS, bindings_of
from debate_tui.ui.markdown.spans import BOLD, Line, Span
from debate_tui.ui.screens.base import BaseScreen
from debate_tui.ui.screens.dialogs import Ask
from debate_tui.ui.widgets.choice import Choice, as_labels
from debate_tui.ui.widgets.field import Field
from debate_tui.ui.widgets.text_row import TextRow, title_row
from debate_tui.ui.widgets.theme_sample import ThemeSample

_PLAIN_TABS = {"defaults": schema.GENERAL, "limits": schema.LIMITS, "theme": schema.APPEARANCE}
_ENTRY_LABELS = {"roles": "Role", "agents": "Agent", "keys": "Action"}


class SettingsScreen(BaseScreen):
    SCOPE = "settings"
    ABOUT = (
        "An empty field is unset, and shows in brackets the value that then applies. Layers, lowest first: defaults, "
        "your config.toml, the project's file, `DEBATE_*` variables, flags."
    )
    CSS_PATH = ["../styles/forms.tcss", "../styles/settings.tcss"]
    BINDINGS = bindings_of(SCOPE)
    AUTO_FOCUS = "Tabs"

    def __init__(self) -> None:
        super().__init__()
        self._settings = load_settings(self.app.settings.folder)
        self._drafts = {target: Draft(self._settings, target) for target in ("user", "project")}
        self._target, self._tab = "user", "defaults"
        self._entries: dict[str, str] = {}  # the role, agent or action that each table's tab shows

    @property
    def draft(self) -> Draft:
        return self._drafts[self._target]

    def compose(self) -> ComposeResult:
        yield TextRow(self._title_row, id="title")
        titles = {
            "defaults": "Defaults",
            "roles": "Seats",
            "agents": "Agents",
            "limits": "Limits",
            "theme": "Theme",
            "keys": "Keys",
        }
        yield Tabs(*(Tab(title, id=tab) for tab, title in titles.items()))
        yield VerticalScroll(id="fields", can_focus=False)
        targets = {
            "user": f"Your own {paths.shorten(paths.config_file())}",
            "project": f"This project's {PROJECT_FILE}",
        }
        with Horizontal(id="saving", classes="row"):
            yield Label("Save to", classes="name")
            yield Choice("Save to", targets, self._target, id="target")
            yield Button("Save", variant="primary", compact=True, id="save")
        yield self.footer()

    def _title_row(self, width: int) -> Line:
        edits = sum(len(draft.edits) for draft in self._drafts.values())
        facts = [Span(count(edits, "unsaved change"), self.colours.warning)] if edits else []
        return title_row([Span("Settings", BOLD)], facts, width, self.colours)

    def _entry_names(self, table: str) -> list[str]:
        names = [*self.draft.as_if_saved().names_in(table), *([self._entries[table]] if table in self._entries else [])]
        if table == "keys":
            return [action.id for action in ACTIONS]
        if table == "agents":
            return list(dict.fromkeys([*names, *schema.BUILT_IN_AGENTS]))
        roles = []
        for name in [self._settings["format"], *format_files()]:
            try:
                roles += load_format(name).role_ids
            except DebateError:
                continue  # the format's own field says what is wrong with it
        return list(dict.fromkeys([*roles, *names]))

    def _choices(self, address: Address) -> list[str]:
        setting = setting_at(address)
        if setting.type is bool:
            return ["true", "false"]
        if address[0] != "keys" and address[-1] == "agent":
            return self.draft.as_if_saved().agent_names
        return [*self.app.themes] if address == ("theme",) else [*setting.choices]

    def _field(self, address: Address) -> Field:
        inherited, help_ = self.draft.inherited(address), setting_at(address).help
        if address[0] == "keys":
            action = next(action for action in ACTIONS if action.id == address[1])
            inherited, help_ = action.keys, f"{action.help}. Separate keys with commas."
        return Field(address, self.draft.text(address), inherited, self._choices(address), help_)

    def _fields(self) -> list[Widget]:
        tab = self._tab
        if tab in _PLAIN_TABS:
            fields: list[Widget] = [self._field((key,)) for key in _PLAIN_TABS[tab]]
            return [*fields, ThemeSample()] if tab == "theme" else fields
        names = self._entry_names(tab)
        entry = self._entries.setdefault(tab, names[0])
        chooser: list[Widget] = [
            Label(_ENTRY_LABELS[tab], classes="name"),
            Choice(_ENTRY_LABELS[tab], as_labels(*names), entry, id=tab),
        ]
        if tab == "agents":
            chooser.append(Button("New agent", compact=True, id="new"))
        addresses = [(tab, entry)] if tab == "keys" else [(tab, entry, key) for key in schema.TABLES[tab]]
        return [Horizontal(*chooser, classes="row chooser"), *map(self._field, addresses)]

    async def _rebuild(self) -> None:
        box = self.query_one("#fields")
        had_focus = box.has_focus_within
        async with box.batch():
            await box.remove_children()
            await box.mount_all(self._fields())
        self._explain()
        if had_focus and (controls := box.query("Choice, Input")):  # none if the screen closed meanwhile
            controls.first().focus()

    def _explain(self) -> None:
        for field in self.query(Field):
            source, overridden = self.draft.source(field.address)
            field.explain(source, self.draft.mistake(field.address), overridden=overridden)
        self.repaint_rows()

    async def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        self._tab = event.tab.id or self._tab
        await self._rebuild()

    async def on_choice_changed(self, event: Choice.Changed) -> None:
        if event.choice.id == "target":
            self._target = event.value
        else:
            self._entries[str(event.choice.id)] = event.value
        await self._rebuild()

    def on_field_edited(self, message: Field.Edited) -> None:
        if not message.field.is_attached:
            return
        self.draft.edit(message.field.address, message.text)
        if message.field.address == ("theme",):
            self.app.wear(message.text or self.draft.inherited(("theme",)))
        self._explain()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.app.flow(self._save() if event.button.id == "save" else self._new_agent())

    async def _new_agent(self) -> None:
        if name := await self.app.push_screen_wait(Ask("New agent", "Its name, as --seat will use it.")):
            if not re.fullmatch(schema.NAME[0], name):
                raise DebateError(Code.USAGE, f"An agent's name must be {schema.NAME[1]}.")
            self._entries["agents"] = name
            await self._rebuild()
            self.query(Field).first().control.focus()

    def action_next_tab(self) -> None:
        self.query_one(Tabs).action_next_tab()

    def action_save(self) -> None:
        self.app.flow(self._save())

    async def _save(self) -> None:
        draft, path = self.draft, paths.shorten(self.draft.file.path)
        for address, mistake in draft.mistakes().items():
            raise DebateError(Code.CONFIG_INVALID, f"Nothing was saved. {'.'.join(address)}: {mistake}")
        if not draft.edits:
            raise DebateError(Code.USAGE, f"There is no change to save to {path}.")
        warning = f"{path} has comments, which saving removes. A backup is kept beside it."
        if draft.file.has_comments and not await flows.confirm(self.app, "Remove the comments?", warning, "Save"):
            return
        backup = draft.save()
        self._settings = load_settings(self._settings.folder)
        self._drafts[self._target] = Draft(self._settings, self._target)
        for each in self._drafts.values():
            each.rebase(self._settings)
        self.app.take_in(self._settings)
        self.app.tell(f"Saved {path}." + (f" The old file is {backup.name}." if backup else ""))
        await self._rebuild()

    def action_back(self) -> None:
        self.app.flow(self._leave())

    @property
    def unsaved(self) -> str | None:
        return (
            "Your changes to the settings are not saved." if any(each.edits for each in self._drafts.values()) else None
        )

    async def _leave(self) -> None:
        if not self.unsaved or await flows.confirm(self.app, "Leave without saving?", self.unsaved, "Leave"):
            self.app.wear(self.app.settings["theme"])
            self.app.go_back()

    def offers(self, action: str) -> bool:
        return action != "sessions"
