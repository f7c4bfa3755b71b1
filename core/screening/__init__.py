"""The rules of a screening programme: what becomes of a call, and what a report may disclose."""
