"""Auto's searches on a black box."""
