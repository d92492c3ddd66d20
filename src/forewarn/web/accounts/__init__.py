"""Staff accounts: signing in, passwords, and limits on guessing."""
