"""Tables of people: describing them, selecting from them and writing them out."""
