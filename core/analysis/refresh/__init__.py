"""A later extract of a study: taking it in, what has changed, and how the model does on it."""
