"""Research with no model: ranking chooses what to read and what to quote."""
