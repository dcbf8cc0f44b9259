"""The built-in model, for a machine with no agent CLI and no key."""
