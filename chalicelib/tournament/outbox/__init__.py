"""Mail, notices and rewards: owed in the transaction of their cause, and delivered from here."""
