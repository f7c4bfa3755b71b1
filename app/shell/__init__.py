"""What surrounds every page: navigation, the cohort bar and the states before a page can open."""
