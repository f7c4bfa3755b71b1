"""Classification rules: searching, measuring and confirming."""
