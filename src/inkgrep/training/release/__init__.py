"""Making the model that ships with inkgrep: `inkgrep model prepare`, `teach` and `release`."""
