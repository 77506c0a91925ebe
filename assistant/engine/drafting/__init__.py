"""Drafts a domain from a database that belongs to another system."""
