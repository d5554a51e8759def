from django.urls import path

from webapp.uploads import views

urlpatterns = [
    path("", views.new, name="upload-new"),
    path("<int:pk>/", views.detail, name="upload"),
    path("<int:pk>/file", views.put_file, name="upload-file"),
    path("<int:pk>/submit", views.submit, name="upload-submit"),
    path("<int:pk>/progress", views.progress, name="upload-progress"),
    path("<int:pk>/retry", views.retry, name="upload-retry"),
]
