from django.urls import path

from webapp.uploads import camera_views, place_views, sharing_views, views

urlpatterns = [
    path("uploads/", views.new, name="upload-new"),
    path("uploads/<int:pk>/", views.detail, name="upload"),
    path("uploads/<int:pk>/submit", views.submit, name="upload-submit"),
    path("uploads/<int:pk>/progress", views.progress, name="upload-progress"),
    path("uploads/<int:pk>/retry", views.retry, name="upload-retry"),
    path("uploads/<int:pk>/discard", views.discard, name="upload-discard"),
    path("cameras/<int:pk>/", camera_views.camera, name="camera"),
    path("cameras/<int:pk>/share", sharing_views.share, name="camera-share"),
    path("cameras/<int:pk>/delete", camera_views.delete_camera, name="camera-delete"),
    path(
        "cameras/<int:pk>/setups/<int:setup_pk>/delete",
        camera_views.delete_setup,
        name="setup-delete",
    ),
    path("stations/<slug:code>/coordinates/", place_views.place, name="station-place"),
    path("nights/<int:pk>/delete", views.delete_night, name="night-delete"),
]
