from django.apps import AppConfig


class StorageConfig(AppConfig):
    name = "webapp.storage"
    # Existing databases and backups name this app's tables and migrations by this label.
    label = "keeping"
