"""Horcrux Hunt."""
