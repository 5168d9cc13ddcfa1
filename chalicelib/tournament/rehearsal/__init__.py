"""A short weekend now, played by the code that plays a real one, and judged step by step."""
