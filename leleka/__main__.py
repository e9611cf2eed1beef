"""`python -m leleka`."""

from leleka.main import main

main()
