"""The notice of new starters, for the pages where an admin arrives."""

from typing import Any

from django import template

from webapp.training import new_starters

register = template.Library()


@register.inclusion_tag("parts/new_starters.html", takes_context=True)
def new_starter_notices(context: template.Context) -> dict[str, Any]:
    request = context["request"]
    offers = new_starters.offers() if request.user.is_superuser else []
    return {"offers": offers, "request": request}
