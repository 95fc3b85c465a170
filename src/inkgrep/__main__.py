"""`python -m inkgrep`."""

from inkgrep.cli import main

if __name__ == "__main__":
    main()
