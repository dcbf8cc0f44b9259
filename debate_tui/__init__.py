"""AI roles read your code, argue in rounds and vote."""
