from groundhog_web.cli import main

main()
