"""What the user is working on, with no screen attached."""
