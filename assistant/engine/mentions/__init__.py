"""From text to typed mentions: periods, numbers, terms and entities."""
