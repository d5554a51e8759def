"""From classified frames to the numbers of a night."""
