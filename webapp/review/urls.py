from django.urls import path

from webapp.review import import_views, views

urlpatterns = [
    path("", views.overview, name="review"),
    path("cameras/<int:pk>/", views.camera_queue, name="review-queue"),
    path("import", import_views.upload, name="review-import"),
    path("imports/<int:pk>/", import_views.preview, name="review-import-preview"),
    path("imports/<int:pk>/apply", import_views.apply, name="review-import-apply"),
    path("imports/<int:pk>/undo", import_views.undo, name="review-import-undo"),
    path("suspects/<int:pk>/remove", import_views.remove_suspect, name="review-suspect-remove"),
    path("suspects/<int:pk>/keep", import_views.keep_suspect, name="review-suspect-keep"),
]
