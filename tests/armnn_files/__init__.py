"""`.armnn` files, read and written, beside Debian's Arm NN 20.08."""
