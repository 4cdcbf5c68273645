"""What a comparison has to say, and the formats in which the commands and the app write it."""
