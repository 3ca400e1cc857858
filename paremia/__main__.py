"""`python -m paremia`."""

from paremia.cli import main

if __name__ == "__main__":
    main()
