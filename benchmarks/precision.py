"""Whether reduced precision changes any label of a real frame."""

import numpy as np

from benchmarks.tools import reference, report
from classifier.aurora.model import AuroraModel
from classifier.models.inference import Runner, reduced_type
from classifier.models.interface import load_model
from classifier.readers import looks_readable, read_frames
from classifier.sky.disc_finding import find_disc
from classifier.starters import starter_path


def main() -> None:
    model = load_model(starter_path("aurora").read_bytes())
    assert isinstance(model, AuroraModel)
    frames = []
    for path in sorted([*reference().glob("aurora/**/*.*"), *reference().glob("sky/**/*.*")]):
        with path.open("rb") as stream:
            for frame in read_frames(path.name, stream) if looks_readable(stream) else []:
                frames.append(model.prepare(frame.pixels, find_disc([frame.pixels])))
    prepared = np.stack(frames)
    exact = Runner(model.network)(prepared).argmax(1)
    reduced = Runner(model.network.reader)(
        Runner.optimized(model.network.backbone, reduced_type())(prepared)
    )
    answers = {"Alone": reduced, "With close calls run again": model.predict(prepared)}
    rows = [
        (name, f"{(a.argmax(1) == exact).sum()} of {len(exact)}") for name, a in answers.items()
    ]
    report("Reduced precision", [str(reduced_type()), "Same label as float32"], rows)


if __name__ == "__main__":
    main()
