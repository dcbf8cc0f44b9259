"""What is made from a debate: records, exports, comparisons and imports."""
