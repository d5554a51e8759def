"""The product's settings, in a home of their own."""

import atexit
import os
import shutil
import tempfile

os.environ["NIGHTGLOW_HOME"] = tempfile.mkdtemp(prefix="nightglow-tests-")
atexit.register(shutil.rmtree, os.environ["NIGHTGLOW_HOME"])
for name in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(name, None)

from webapp.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
