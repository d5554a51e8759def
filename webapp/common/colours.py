"""The colours of classes and sky states as a style sheet, so that pages match the figures."""

from django.http import HttpRequest, HttpResponse
from django.utils.text import slugify
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from classifier.common.figures import COLOURS


@require_safe
@cache_control(public=True, max_age=3600)
def style_sheet(request: HttpRequest) -> HttpResponse:
    """Give each colour a variable, and set `--key` on the elements whose `data-key` names it."""
    rules = (
        f":root {{ --colour-{slugify(name)}: {colour}; }}\n"
        f'[data-key="{name}"] {{ --key: {colour}; }}\n'
        for name, colour in COLOURS.items()
    )
    return HttpResponse("".join(rules), content_type="text/css")
