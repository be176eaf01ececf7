"""How the search treats mrDANNA networks."""
