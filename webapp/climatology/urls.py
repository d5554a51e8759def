from django.urls import path

from webapp.climatology import views

urlpatterns = [
    path("climatology/", views.climatology, name="climatology"),
    path("climatology/figure.<slug:extension>", views.figure, name="climatology-figure"),
    path("climatology/freeze", views.freeze, name="freeze"),
    path("snapshots/<slug:key>/", views.snapshot, name="snapshot"),
    path("snapshots/<slug:key>/publish", views.publish_snapshot, name="snapshot-publish"),
    path("snapshots/<slug:key>/lift-embargo", views.lift_embargo, name="snapshot-lift-embargo"),
    path("snapshots/<slug:key>/delete", views.delete_snapshot, name="snapshot-delete"),
    path("snapshots/<slug:key>/files/<name>", views.snapshot_file, name="snapshot-file"),
]
