"""Where a site's tables are read: files in embedded DuckDB, or PostgreSQL, or Spark."""
