"""What a model's folder holds beside its folds. Naming them needs none of the model's libraries."""

MEMBERS_FILE = "members.parquet"
RISKS_FILE = "risks.npy"
"""Of each row of the version that it was trained on."""
RECALIBRATION_FILE = "recalibration.json"
CARD_FILE = "card.json"
"""What an imported model says of itself."""
