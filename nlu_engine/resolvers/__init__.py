"""Resolvers that turn a prediction's spans into the mentions of a semantic frame."""
