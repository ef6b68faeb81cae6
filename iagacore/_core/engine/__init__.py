"""Tickets, and the compiled loop."""
