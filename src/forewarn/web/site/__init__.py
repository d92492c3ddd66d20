"""What every app stands on: settings, the server process, background jobs, backups and base templates."""
