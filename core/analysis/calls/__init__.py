"""The call list: who is on it and why, working it, and what it yields."""
