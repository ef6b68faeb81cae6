"""What stands between a string and the objective."""
