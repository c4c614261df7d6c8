"""Between the database and the research code: one runner for each kind of job."""
