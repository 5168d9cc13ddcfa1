"""What every layer stands on: the calendar, events, settings, errors, `System`, AWS and languages."""
