"""The questions that pages and commands ask of a study, each with a typed answer."""
