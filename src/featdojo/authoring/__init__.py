"""A coach's own tasks: making them from data or from a scaffold, and verifying them."""
