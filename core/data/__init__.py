"""Tables of people: reading them, describing them and selecting from them."""
