import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from debate_tui.common import paths
from debate_tui.common.text import clean
from debate_tui.ui.markdown.blocks import Look
from debate_tui.ui.markdown.pieces import MarkdownText
from debate_tui.ui.markdown.spans import padded, text_of, width_of
from debate_tui.ui.themes import load_themes

COLOURS = load_themes()[0]["dusk"].colours
LOOK = Look(COLOURS, COLOURS.primary, {"a.py:1": True, "b.py:2": False}, {"B": "Pragmatist"})


def lines(text, width=40):
    rendered = [line for piece in MarkdownText(clean(text)).pieces for line in piece.render(width, LOOK)]
    assert all(width_of(line) <= width for line in rendered)
    return [text_of(line).rstrip() for line in rendered]


SYNTAX = [
    "\n",
    "\n",
    "\n\n",
    "```",
    "```py\n",
    "````md\n",
    "~~~",
    "# ",
    "- ",
    "1. ",
    "> ",
    "    ",
    "\t",
    "| ",
    "|---|\n",
]
SYNTAX += [
    "**",
    "`",
    "[",
    "](",
    ")",
    "![",
    "<",
    ">",
    "---",
    "]: ",
    "日本語",
    "שלום",
    "👩‍👩‍👧",
    "\x1b[1m",
    "&#27;",
    "long " * 900,
]
DOCUMENTS = st.lists(st.sampled_from(SYNTAX) | st.just("WORD"), max_size=40).map(
    lambda parts: "".join(f" Q{index}Q " if part == "WORD" else part for index, part in enumerate(parts))
)


@given(DOCUMENTS, st.lists(st.floats(0, 1), max_size=30))
def test_any_split_of_a_stream_gives_the_same_pieces_as_the_whole(text, cuts):
    streamed = MarkdownText()
    for cut in [*sorted(cuts), 1]:
        streamed.update(text[: round(cut * len(text))])
    assert streamed.pieces == MarkdownText(text).pieces


@given(DOCUMENTS, st.integers(12, 120))
def test_no_word_is_lost_and_no_escape_gets_through(text, width):
    shown = "\n".join(lines(text, width))
    assert "\x1b" not in shown
    assert all(word in re.sub(r"[\s▎]", "", shown) for word in re.findall(r"Q\d+Q", text))


@given(st.text(st.characters() | st.sampled_from("\n\n `*|>-#\u200d\ufe0f\u0301")), st.integers(2, 60))
def test_any_characters_at_any_width_render(text, width):
    pieces = MarkdownText(clean(text)).pieces
    assert all(width_of(padded(line, width)) == width for piece in pieces for line in piece.render(width, LOOK))


def test_markup_html_and_links_stay_text():
    text = "[/bold] [@click=app.quit]x[/] List<T> <b>y</b> __init__.py [docs](https://example.com/x)"
    assert lines(text, 200) == [text.replace("[docs]", "docs ")]


def test_citations_and_letters_are_marked():
    assert lines("Participant B: a.py:1, `b.py:2`", 80)[0].replace("\u00a0", " ") == (
        "Participant B (Pragmatist): a.py:1 ✓, b.py:2 ✗ not found"
    )


def test_lists_hang_and_a_fence_inside_a_fence_of_markdown_does_not_end_it():
    assert lines("1. one two three\n   - four\n2. five", 12) == ["1. one two", "   three", "   • four", "2. five"]
    kinds = [piece.kind for piece in MarkdownText("```md\n```sh\nls\n```\n# Inner\n```\n# Outer").pieces]
    assert kinds == ["code", "prose"]


def test_a_table_wraps_and_then_becomes_records():
    table = "| Option | Effect |\n|---|---|\n| Outbox table | closes the gap for good | extra |"
    assert lines(table, 40)[2:] == ["Outbox table │ closes the gap    │ extra", "             │ for good          │"]
    assert lines(table, 24)[1:] == ["Option: Outbox table", "Effect: closes the gap", "for good", "extra"]


EXTREMES = {
    "long line": "x" * 200_000 + " END",
    "long prose": "*a [b `c " * 22_000 + "END",
    "open fence": "```python\n" + "x = f(1)\n" * 5_000 + "END",
    "table": "| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 500 + "| END | |",
    "wide table": "|" + "a|" * 900 + "\n|" + "-|" * 900 + "\n|END|",
    "quotes": "> " * 1_000 + "END",
    "lists": "".join(f"{'  ' * depth}- x\n" for depth in range(1_000)) + "  " * 1_000 + "END",
    "bullets": "- " * 1_000 + "END",
    "wide": "日本語のテキスト" * 5_000 + " END",
    "right to left": "مرحبا بالعالم \u202e" * 2_000 + "END",
    "combining": "e" + "\u0301" * 20_000 + " END",
}


@pytest.mark.parametrize("name", EXTREMES)
def test_extreme_text_is_cut_small_and_shown_to_its_end(name):
    assert max(len(piece.text) for piece in MarkdownText(EXTREMES[name]).pieces) <= 7_000
    assert "END" in "".join(lines(EXTREMES[name]))


def test_a_broken_theme_is_set_aside_with_its_reason_and_a_small_one_is_filled_in(world):
    broken = {"a": "colors.primary = 'blurple'", "b": "[colors]\nprimry = 'red'", "c": "dark = 3", "d": "= ="}
    for name, text in {**broken, "mine": "colors.primary = 'red'"}.items():
        world.write(paths.config_dir() / "themes" / f"{name}.toml", text)
    themes, problems = load_themes()
    assert set(themes) == {"dusk", "paper", "contrast", "terminal", "mine"}
    reasons = ["a.toml: colors.primary", "Did you mean 'primary'", "$.dark", "d.toml is not valid TOML"]
    assert all(reason in problem for reason, problem in zip(reasons, problems, strict=True))
    assert all(len(set(theme.colours.roles)) == 5 for theme in themes.values())
