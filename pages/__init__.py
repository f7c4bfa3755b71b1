"""One module or package a page: layout and thin callbacks."""
