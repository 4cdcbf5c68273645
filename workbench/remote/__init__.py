"""What every remote service needs: HTTP, the rules for credentials, and retries."""
