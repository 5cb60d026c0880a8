from refute.cli.main import main

main()
