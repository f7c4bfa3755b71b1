"""Models that give calibrated risk."""
