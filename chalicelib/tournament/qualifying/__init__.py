"""Four weeks of league prizes and Challenge days, and the standings that they make."""
