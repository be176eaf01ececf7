"""How the search treats printed circuits."""
