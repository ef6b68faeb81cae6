"""How strings reach the objective: in this process, or on workers."""
