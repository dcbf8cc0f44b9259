"""Settings, their layers, formats and themes."""
