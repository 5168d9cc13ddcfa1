"""Mail, notices and rewards. Each is stored in the same transaction as its cause, and delivered later."""
