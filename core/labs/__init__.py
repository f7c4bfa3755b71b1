"""Lab tests: long tables of results, the groups that tests come in, and a model for each group."""
