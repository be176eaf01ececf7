"""How the search treats spiking printed circuits."""
