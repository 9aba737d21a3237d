"""A real Cassandra cluster as the judge of Ringside. Run it through scripts/judge."""
