"""Why queries fail, and what to try."""
