"""Loaded before Django's settings, so that no test touches a real home, database or broker."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("GROUNDHOG_") or name == "DATABASE_URL"]:
    del os.environ[name]
os.environ["GROUNDHOG_HOME"] = tempfile.mkdtemp(prefix="groundhog-tests-")
atexit.register(shutil.rmtree, os.environ["GROUNDHOG_HOME"], ignore_errors=True)
if os.environ.get("TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = os.environ["TEST_DATABASE_URL"]
# Playwright's event loop runs in the tests' thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
# The tiny models gain nothing from threads, and lose much while servers run beside them.
os.environ["OMP_NUM_THREADS"] = "1"
# The tests start hundreds of processes, and each would compile the project anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
