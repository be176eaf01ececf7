"""python -m evocircuit"""

import sys

from evocircuit.cli import main

sys.exit(main())
