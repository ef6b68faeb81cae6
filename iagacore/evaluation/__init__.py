"""How strings reach the objective: directly, in batches, on workers, through a journal."""
