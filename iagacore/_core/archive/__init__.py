"""Every evaluation, the best strings and the front."""
