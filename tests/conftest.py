"""Set-up for every test: the suite neither reads nor writes the user's cache."""

import os
import tempfile


def pytest_configure(config):
    folder = tempfile.TemporaryDirectory(prefix="stabproof-tests-")
    config.add_cleanup(folder.cleanup)
    os.environ["STABPROOF_CACHE_DIR"] = folder.name
    # Annotations and colours would change what the commands print.
    for name in ("GITHUB_ACTIONS", "FORCE_COLOR"):
        os.environ.pop(name, None)
