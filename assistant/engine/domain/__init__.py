"""What a domain is, and the checks on its declarations and on plans for it."""
