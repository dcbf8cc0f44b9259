"""Markdown to terminal lines, a piece at a time."""
