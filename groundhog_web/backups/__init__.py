"""All stored data, to and from one zip that SQLite and PostgreSQL both take."""
