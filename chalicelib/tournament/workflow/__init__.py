"""Drives a weekend with Step Functions, and runs as many engine tasks as it needs."""
