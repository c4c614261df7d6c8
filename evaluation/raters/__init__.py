"""Who rates, and how well."""
