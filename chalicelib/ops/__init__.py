"""What an operator invokes, and what the alarms watch."""
