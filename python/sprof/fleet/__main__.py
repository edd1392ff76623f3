"""python -m sprof.fleet is sprof-fleet."""

import sys

from .._fleet_command import main

if __name__ == "__main__":
    sys.exit(main())
