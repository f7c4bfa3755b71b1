"""The private folder that holds studies, models, cohorts and jobs."""
