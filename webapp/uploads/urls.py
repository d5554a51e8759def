from django.urls import path

from webapp.uploads import (
    camera_views,
    clock_views,
    geometry_views,
    movie_views,
    place_views,
    sharing_views,
    views,
)

urlpatterns = [
    path("uploads/", views.new, name="upload-new"),
    path("uploads/<int:pk>/", views.detail, name="upload"),
    path("uploads/<int:pk>/submit", views.submit, name="upload-submit"),
    path("uploads/<int:pk>/progress", views.progress, name="upload-progress"),
    path("uploads/<int:pk>/retry", views.retry, name="upload-retry"),
    path("uploads/<int:pk>/regroup", views.regroup, name="upload-regroup"),
    path("uploads/<int:pk>/discard", views.discard, name="upload-discard"),
    path(
        "uploads/<int:pk>/movies/<int:file_pk>/<slug:end>.jpeg",
        movie_views.end_picture,
        name="movie-end",
    ),
    path("cameras/<int:pk>/", camera_views.camera, name="camera"),
    path("cameras/<int:pk>/share", sharing_views.share, name="camera-share"),
    path("cameras/<int:pk>/dismiss-turns", geometry_views.dismiss_turns, name="turns-dismiss"),
    path("setups/<int:pk>/skymap", geometry_views.add_skymap, name="skymap-add"),
    path("setups/<int:pk>/skymap/remove", geometry_views.remove_skymap, name="skymap-remove"),
    path("setups/<int:pk>/use-stars", geometry_views.use_stars, name="setup-use-stars"),
    path("cameras/<int:pk>/delete", camera_views.delete_camera, name="camera-delete"),
    path(
        "cameras/<int:pk>/setups/<int:setup_pk>/delete",
        camera_views.delete_setup,
        name="setup-delete",
    ),
    path("stations/<slug:code>/coordinates/", place_views.place, name="station-place"),
    path("nights/<int:pk>/clock", clock_views.answer, name="night-clock"),
    path("nights/<int:pk>/delete", views.delete_night, name="night-delete"),
]
