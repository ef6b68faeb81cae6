import sys

from iagacore.cli import main

sys.exit(main())
