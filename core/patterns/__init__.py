"""Pattern discovery and disentanglement (cPDD), as docs/methods.md reconstructs it."""
