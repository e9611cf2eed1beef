"""Choosing the next action of the search: the safety mask, the features and the policies."""
