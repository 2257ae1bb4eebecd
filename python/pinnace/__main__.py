"""`python -m pinnace` starts the command that the wheel installed, wherever PATH points."""

import os
import sys
from importlib import metadata


def main() -> None:
    for distribution in metadata.distributions(name="pinnace"):
        for file in distribution.files or ():
            if file.name == "pinnace":
                os.execv(str(file.locate()), ["pinnace", *sys.argv[1:]])
    sys.exit("pinnace: error: the command was not installed with this copy of the package")


if __name__ == "__main__":
    main()
