"""The science of Nightglow: arrays in, arrays out. Imports neither Django nor Celery."""
