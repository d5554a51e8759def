"""One frame: its pictures, and why it got its label."""

from collections.abc import Callable
from functools import lru_cache

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from classifier.arrays import Array
from classifier.bubbles.examples import unpack_thumbnails
from classifier.explanation import Explanation
from classifier.sky import display
from classifier.sky.layer import LayerMap
from classifier.training import model_file
from webapp import blobs
from webapp.archive.models import Frame, Night, Prediction
from webapp.archive.pixels import pixels_of
from webapp.archive.views.pictures import private_cache


@require_safe
def frame(request: HttpRequest, pk: int) -> HttpResponse:
    frame = _frame_or_404(request, pk)
    prediction = _prediction(frame)
    counted = frame.night.frames.exclude(sky="").order_by("time")
    context: dict[str, object] = {
        "frame": frame,
        "night": frame.night,
        "previous": counted.filter(time__lt=frame.time).last(),
        "next": counted.filter(time__gt=frame.time).first(),
        "prediction": prediction,
        "layer": _layer(frame),
    }
    if prediction:
        context |= {
            "why": Explanation(**prediction.explanation),
            "probabilities": [
                (name, prediction.probabilities[name]) for name in frame.night.camera.task.classes
            ],
            "shows_examples": _may_see_examples(request, prediction),
        }
    return render(request, "archive/frame.html", context)


@require_safe
@private_cache
def picture(request: HttpRequest, pk: int, kind: str) -> HttpResponse:
    frame = _frame_or_404(request, pk)
    drawn = PICTURES[kind](frame, pixels_of(frame))
    return HttpResponse(display.as_jpeg(drawn), content_type="image/jpeg")


@require_safe
@private_cache
def neighbour(request: HttpRequest, pk: int, place: int) -> HttpResponse:
    prediction = _prediction(_frame_or_404(request, pk))
    if not prediction or not _may_see_examples(request, prediction):
        raise Http404
    try:
        index, _, _ = Explanation(**prediction.explanation).neighbours[place]
        return HttpResponse(_thumbnails(prediction.model.sha256)[index], content_type="image/jpeg")
    except IndexError:
        raise Http404 from None


def _evidence_picture(frame: Frame, pixels: Array) -> Array:
    prediction = _prediction(frame)
    if not prediction or "evidence" not in prediction.explanation:
        raise Http404
    return display.evidence_picture(pixels, frame.night.disc, Explanation(**prediction.explanation))


def _layer_picture(frame: Frame, pixels: Array) -> Array:
    if layer := _layer(frame, display.COVER_PX):
        return display.layer_picture(pixels, layer)
    raise Http404


PICTURES: dict[str, Callable[[Frame, Array], Array]] = {
    "raw": lambda frame, pixels: display.raw_picture(pixels),
    "equalized": lambda frame, pixels: display.equalized_picture(pixels, frame.night.disc),
    "evidence": _evidence_picture,
    "layer": _layer_picture,
}


def _frame_or_404(request: HttpRequest, pk: int) -> Frame:
    frames = Frame.objects.exclude(sky="").select_related("night__camera__station")
    return get_object_or_404(frames, pk=pk, night__in=Night.objects.visible_to(request.user))


def _prediction(frame: Frame) -> Prediction | None:
    """None while its night is being classified again."""
    return frame.predictions.filter(model=frame.night.model_id).select_related("model").first()


def _layer(frame: Frame, size_px: int = 2) -> LayerMap | None:
    geometry = frame.night.geometry()
    if geometry is None:
        return None
    return LayerMap(geometry.lens(frame.night.disc), geometry.height_km, size_px)


def _may_see_examples(request: HttpRequest, prediction: Prediction) -> bool:
    """A starter's examples are simulated. Any other model's may be from unpublished nights."""
    return prediction.model.starter or request.user.is_superuser


@lru_cache(maxsize=2)
def _thumbnails(model_sha256: str) -> list[bytes]:
    return unpack_thumbnails(model_file.unpack(blobs.read_bytes(model_sha256))[1])
