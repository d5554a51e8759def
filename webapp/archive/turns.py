"""The moves of cameras that the stars have shown, and which of them members have yet to see."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from classifier.sky.stars import history
from classifier.sky.stars.history import Turn
from webapp.archive.models import Camera, DismissedTurn, NightSurvey


@dataclass(frozen=True)
class Notice:
    """One move of a camera. A move during a night has that night as both of its dates."""

    camera: Camera
    turn: Turn

    def __str__(self) -> str:
        before, after, north_deg, difference_deg, flipped = self.turn
        if before == after:
            return (
                f"The picture of {self.camera} moved by about {difference_deg:.0f}° during the "
                f"night of {after}, so the stars give that night no compass."
            )
        if flipped:
            change = "its picture is now the mirror image of what it was"
        elif abs(north_deg) < difference_deg / 2:
            change = f"the sky shifted by {difference_deg:.1f}° in its picture"
        else:
            way = "clockwise" if north_deg > 0 else "anticlockwise"
            change = f"north turned {abs(north_deg):.1f}° {way} in its picture"
        return f"{self.camera} was moved between the nights of {before} and {after}: {change}."


def all_of(camera: Camera) -> list[Notice]:
    """List a camera's moves in order, whether or not they have been dismissed."""
    return list(_moves(NightSurvey.objects.filter(night__camera=camera)))


def notices(cameras: QuerySet[Any, Any]) -> list[Notice]:
    """List the moves of these cameras that no member has dismissed, by camera and date."""
    dismissed = DismissedTurn.objects.filter(camera__in=cameras)
    same_night = dismissed.filter(
        camera=OuterRef("night__camera"), first_after=OuterRef("night__date")
    )
    surveys = NightSurvey.objects.filter(~Exists(same_night), night__camera__in=cameras)
    return [move for move in _moves(surveys) if not any(_is(move, old) for old in dismissed)]


def dismiss(camera: Camera, first_nights: Collection[str]) -> None:
    """Dismiss the moves that ended on these dates, and so none that the member was not shown."""
    for turn in (move.turn for move in all_of(camera)):
        if str(turn.first_after) in first_nights:
            values = {name: value for name, value in turn._asdict().items() if name != "flipped"}
            camera.dismissed_turns.get_or_create(first_after=turn.first_after, defaults=values)


def _moves(surveys: QuerySet[NightSurvey]) -> Iterator[Notice]:
    turned = surveys.filter(turned=True).select_related("night__camera__station")
    for survey in turned.defer("geometry_json").order_by("night__camera", "night__date"):
        for turn in _turn_before(survey):
            yield Notice(survey.night.camera, turn)


def _turn_before(survey: NightSurvey) -> list[Turn]:
    """The list is empty if the night before has just gone, and the survey has yet to follow."""
    night, fit = survey.night, survey.findings.fit
    assert fit
    if fit.moved:
        return [Turn(night.date, night.date, 0, fit.error_deg, False)]
    solved = night.camera.nights.filter(
        date__lt=night.date, survey__solved=True, height_px=night.height_px, width_px=night.width_px
    )
    for earlier in solved.order_by("-date")[: history.REACH_NIGHTS]:
        if (old := earlier.survey.findings.fit) and not old.moved:
            return history.turns([(earlier.date, old), (night.date, fit)], night.camera.place_deg)
    return []


def _is(move: Notice, old: DismissedTurn) -> bool:
    """Return whether this is the dismissed move, whose dates other nights may have changed."""
    turn = move.turn
    overlaps = turn.last_before < old.first_after and old.last_before < turn.first_after
    north_deg = (turn.north_change_deg - old.north_change_deg + 180) % 360 - 180
    change_deg = max(abs(north_deg), abs(turn.difference_deg - old.difference_deg))
    return move.camera.pk == old.camera_id and overlaps and change_deg < history.SAME_WITHIN_DEG
