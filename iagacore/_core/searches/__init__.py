"""What Auto's searches do for each string."""
