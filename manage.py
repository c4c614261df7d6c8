#!/usr/bin/env python
from groundhog_web.cli import main

if __name__ == "__main__":
    main()
