from django import template

register = template.Library()


@register.filter
def percent(share: float) -> str:
    """Format a share as a percentage, never rounding it to 0% or to 100%."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


@register.filter
def hours(amount: float) -> str:
    return "<0.01 h" if 0 < amount < 0.005 else f"{amount:.2f} h"


@register.filter
def limit(name: str) -> str:
    """Name the reason why an event's true start or end was not seen."""
    return "edge of the data" if name == "edge" else name


register.filter("size", lambda number: abs(number))


@register.filter
def interval(rate: tuple[float, float, float]) -> str:
    value, low, high = rate
    return f"{percent(value)} ({percent(low)} to {percent(high)})"
