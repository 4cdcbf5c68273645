"""Parameters, and the settings that give them values."""
