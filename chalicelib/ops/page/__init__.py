"""The operator's page: CloudWatch custom widgets, made from the action models."""
