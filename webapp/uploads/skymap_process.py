"""A process of its own that reads one skymap, and prints it or the reason for refusing it as JSON.

scipy believes whatever an IDL file says. A few bytes can make it allocate gigabytes, inflate a
record without limit, or follow a loop of records for ever. Here that harms only this process.
"""

import json
import resource
import sys
from contextlib import suppress
from pathlib import Path

from classifier.common.errors import InputError
from classifier.sky.skymap import read_skymap
from webapp.common.typed_json import to_json

LIMITS = {
    resource.RLIMIT_DATA: 768 * 2**20,
    resource.RLIMIT_FSIZE: 256 * 2**20,  # scipy inflates a compressed file onto the disk
    resource.RLIMIT_CPU: 10,
    resource.RLIMIT_CORE: 0,
}


def main(path: Path) -> None:
    for kind, most in LIMITS.items():
        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(kind, (most, most))
    try:
        answer = {"skymap": to_json(read_skymap(path))}
    except InputError as error:
        answer = {"refusal": str(error)}
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
