from django.contrib import admin
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.urls import include, path

admin.site.site_header = admin.site.site_title = "Nightglow admin"


def healthz(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [
    path("", include("webapp.archive.urls")),
    path("accounts/", include("webapp.accounts.urls")),
    path("uploads/", include("webapp.uploads.urls")),
    path("admin/", admin.site.urls),
    path("healthz", healthz, name="healthz"),
]
