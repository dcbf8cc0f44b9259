"""The programs that speak for a role, and their supervision."""
