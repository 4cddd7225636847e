"""`python -m stabproof`."""

import sys

from stabproof.cli.main import main

sys.exit(main())
