"""How good a risk is, and what a threshold on it costs."""
