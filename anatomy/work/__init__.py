"""A teacher's work: how it is saved, shared and compared. Nothing here runs it."""
