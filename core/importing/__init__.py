"""A sheet and the user's choices into a study's table."""
