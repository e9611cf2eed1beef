"""From a checkpoint to a bundle that serving can load."""
