"""What each screen shows, in the reader's language and time, with a stable code beside every sentence."""
