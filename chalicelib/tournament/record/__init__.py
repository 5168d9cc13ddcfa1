"""The record, which is the public account of a weekend. This package publishes and verifies it."""
