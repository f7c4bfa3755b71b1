"""One person: their risk, the reasons for it, and what would change it."""
