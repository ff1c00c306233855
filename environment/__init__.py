"""What the process is given: variables, secrets, text encodings and optional packages."""
