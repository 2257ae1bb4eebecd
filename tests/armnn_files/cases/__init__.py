"""Layers with settings that differ from each other, so that a mix-up of two fields shows."""
