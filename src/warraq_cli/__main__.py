"""For launchers that take a module: `torchrun -m warraq_cli ...`."""

from warraq_cli.main import main

main()
