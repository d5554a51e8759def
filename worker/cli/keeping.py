"""`nightglow doctor`, `backup` and `restore`."""

import sys
from argparse import Namespace

from webapp import bootstrap
from webapp.keeping import backup, doctor, removal
from webapp.tables import write_csv


def check(options: Namespace) -> int:
    checks = {
        "database": doctor.database(),
        "files": doctor.files(read_contents=not options.quick),
        "statistics": doctor.statistics(),
        "predictions": doctor.predictions(),
        "models": doctor.models(),
        "jobs": doctor.jobs(),
    }
    rows = [(name, str(subject), text) for name, found in checks.items() for subject, text in found]
    write_csv([("check", "subject", "problem"), *rows], sys.stdout)
    if (unused := doctor.unused_files()) and options.tidy:
        removal.release(unused)
        print(f"The sweeper will remove {len(unused)} unused file(s).", file=sys.stderr)
    elif unused:
        print(f"{len(unused)} stored file(s) are unused. --tidy removes them.", file=sys.stderr)
    print(f"{len(rows)} problem(s)." if rows else "No problems.", file=sys.stderr)
    return int(bool(rows))


def back_up(options: Namespace) -> int:
    return _report(backup.back_up(options.folder), f"Backed up to {options.folder}")


def restore(options: Namespace) -> int:
    problems = backup.restore(options.folder)
    bootstrap.set_up()
    return _report(problems, "Restored")


def _report(problems: list[str], done: str) -> int:
    print(
        *problems, f"{done}{', but for those files' * bool(problems)}.", sep="\n", file=sys.stderr
    )
    return int(bool(problems))
