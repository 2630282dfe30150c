"""A worker in a Python of its own: worker.py scan|describe|serve FILE [FLAG...]"""

import sys

from culab.worker import main

main.work(sys.argv[1:])
