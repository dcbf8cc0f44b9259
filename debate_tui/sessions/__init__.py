"""A debate on disk: journal, streams, lock, inbox and listing."""
