"""Writes functions of the session, and everything that they use, as the text of a script."""

from .entries import FunctionUse, Script, capture_functions

__all__ = ["FunctionUse", "Script", "capture_functions"]
