"""Whether a difference between two systems is real, and when it may not be believed."""
