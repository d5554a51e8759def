from django.urls import URLPattern, path

from webapp.archive.views import browsing, frames, nights, pictures


def _stored_picture(field: str, extension: str) -> URLPattern:
    name = field.replace("_", "-")
    options = {"field": field, "content_type": f"image/{extension}"}
    return path(f"nights/<int:pk>/{name}.{extension}", pictures.night_picture, options, name=name)


urlpatterns = [
    path("", browsing.gallery, name="gallery"),
    path("archive/", browsing.archive, name="archive"),
    path("nights/<int:pk>/", nights.night, name="night"),
    path("nights/<int:pk>/publish", nights.publish, name="night-publish"),
    path("nights/<int:pk>/retry", nights.retry, name="night-retry"),
    _stored_picture("cover", "jpeg"),
    _stored_picture("vertical_keogram", "png"),
    _stored_picture("horizontal_keogram", "png"),
    path("frames/<int:pk>/", frames.frame, name="frame"),
    *(
        path(f"frames/<int:pk>/{kind}.jpeg", frames.picture, {"kind": kind}, name=f"frame-{kind}")
        for kind in frames.PICTURES
    ),
    path("frames/<int:pk>/neighbour-<int:place>.jpeg", frames.neighbour, name="frame-neighbour"),
]
