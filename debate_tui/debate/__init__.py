"""The rules of a debate, free of I/O."""
