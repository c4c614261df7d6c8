"""Runs tests that use SQLite by default on a PostgreSQL server of their own."""

import os
import subprocess
import sys

from tests.support.services import Postgres

if __name__ == "__main__":
    with Postgres() as server:
        env = os.environ | {"TEST_DATABASE_URL": server.new_database()}
        sys.exit(subprocess.run([sys.executable, "-m", "pytest", *sys.argv[1:]], env=env).returncode)
