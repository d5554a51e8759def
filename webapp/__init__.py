"""The Django site. It queues work by name and never imports torch."""
