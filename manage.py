#!/usr/bin/env python
"""The `nightglow` command, from a checkout."""

from worker.cli import main

if __name__ == "__main__":
    main()
