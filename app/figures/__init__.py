"""Plotly figures, drawn from the typed results of core."""
