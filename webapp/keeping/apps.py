from django.apps import AppConfig
from django.db.models.signals import post_delete


class KeepingConfig(AppConfig):
    name = "webapp.keeping"

    def ready(self) -> None:
        from webapp import blobs
        from webapp.archive.models import Highlight, Movie, NightSummary, Reel
        from webapp.keeping import removal, strays

        blobs.confirming.connect(strays.take_in)
        # A file that lost its row without being released would be taken for a stray.
        for model in (Highlight, Movie, NightSummary, Reel):
            post_delete.connect(removal.release_deleted, model)
