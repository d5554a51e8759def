"""What all models share: their interface, their file, explanations, and running a network."""
