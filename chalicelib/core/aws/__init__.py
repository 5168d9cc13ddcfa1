"""Access to AWS: the table, the bucket, schedules and tokens."""
