"""Lessons 13 and 14 keep their code in their cells. Only the stand-in's rules for them are here."""
