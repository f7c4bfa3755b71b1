"""Two-dimensional maps of people, with their anchors."""
