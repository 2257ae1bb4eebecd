"""Arm NN's application API, as the component `armnn` installs it."""
