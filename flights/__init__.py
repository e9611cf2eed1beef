"""Offers and holds behind one interface."""
