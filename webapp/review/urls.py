from django.urls import path

from webapp.review import views

urlpatterns = [
    path("", views.overview, name="review"),
    path("cameras/<int:pk>/", views.camera_queue, name="review-queue"),
    path("import", views.import_table, name="review-import"),
]
