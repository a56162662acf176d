from barsmith.cli.main import main

main()
