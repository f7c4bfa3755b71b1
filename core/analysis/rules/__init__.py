"""Risk groups in a cohort: finding them, confirming them and looking into them."""
