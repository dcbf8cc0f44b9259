"""Errors, text and files: what every layer needs."""
