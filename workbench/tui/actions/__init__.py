"""The functions behind keys that several screens share."""
