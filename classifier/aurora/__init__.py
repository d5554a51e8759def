"""Aurora: a CNN-transformer with six classes."""
