"""Rewrites the tables in the docs that come from the code. A test fails while any of them is stale."""

import re
from pathlib import Path

import click

from debate_tui.agents.failures import Failure
from debate_tui.cli.commands import COMMANDS, cli
from debate_tui.common.errors import Code
from debate_tui.config import schema
from debate_tui.ui.actions import ACTIONS

PROJECT_RIGHTS = {"set": "yes", "lower": "lower only", "inside": "inside it only", "never": "no"}


def table(header, rows):
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def code(words):
    return ", ".join(f"`{word}`" for word in words)


def keys():
    rows = [
        [code(action.keys.split(",")), action.help, ", ".join(action.scopes.split()), code([action.id])]
        for action in ACTIONS
    ]
    return table(["Keys", "Does", "Where", "Name"], rows)


def settings(group, *, in_full=False):
    rows = []
    for each in group.values():
        default = "" if each.default is None else code([each.show(each.default)])
        more = [default, PROJECT_RIGHTS[each.project]] if in_full else []
        rows.append([code([each.key]), each.help, each.expected, *more])
    return table(["Key", "Meaning", "Value", *(["Default", "A project may set it"] if in_full else [])], rows)


def every_command():
    context = click.Context(cli)
    return {name: cli.get_command(context, name) for name in COMMANDS}


def commands():
    rows = []
    for name, command in every_command().items():
        arguments = command.collect_usage_pieces(click.Context(command))[1:]
        rows.append([code([" ".join([name, *arguments])]), command.help])
    return table(["Command", "Does"], rows)


def flags():
    takers = {}
    for name, command in every_command().items():
        for option in command.params:
            if record := isinstance(option, click.Option) and option.get_help_record(click.Context(command)):
                takers.setdefault(record, []).append(name)
    return table(
        ["Flag", "Meaning", "Commands"],
        [[code([flag]), help_, ", ".join(names)] for (flag, help_), names in takers.items()],
    )


def failures():
    rows = [
        [code([each.slug]), f"The agent {each.cause}.", "yes" if each.passes else "no", each.remedy] for each in Failure
    ]
    return table(["Code", "Cause", "Retried", "Remedy"], rows)


TABLES = {
    "keys": keys,
    "commands": commands,
    "flags": flags,
    "settings": lambda: settings(schema.SETTINGS, in_full=True),
    "role settings": lambda: settings(schema.ROLE_SETTINGS),
    "agent settings": lambda: settings(schema.AGENT_SETTINGS),
    "failures": failures,
    "errors": lambda: table(["Code", "Meaning"], [[code([each.slug]), each.value] for each in Code]),
}


def refreshed(page):
    def fill(match):
        return f"<!-- generated: {match[1]} -->\n{TABLES[match[1]]()}\n<!-- end -->"

    return re.sub(r"<!-- generated: ([\w ]+) -->\n.*?<!-- end -->", fill, page, flags=re.DOTALL)


if __name__ == "__main__":
    for path in Path(__file__).parent.glob("*.md"):
        path.write_text(refreshed(path.read_text()))
