"""Computation and storage. Nothing here imports Dash, Flask or Plotly."""
