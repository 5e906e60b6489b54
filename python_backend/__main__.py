from python_backend.cli.main import main

main()
