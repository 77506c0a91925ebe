"""Links the names in a message to the catalogue."""
