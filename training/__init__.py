"""Making and scoring models. Serving never imports this package."""
