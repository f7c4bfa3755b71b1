"""Lab panels: a model for each group of tests that people really have (SUNRISE)."""
