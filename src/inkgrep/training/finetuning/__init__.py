"""Teaching a finished model a user's own pages: `inkgrep train` and `inkgrep adapt`."""
