"""How the search treats recurrent printed circuits."""
