from khenche.cli import main

main()
