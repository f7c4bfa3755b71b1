"""Files into columns of cells, and cells into numbers, dates and categories."""
