"""Layouts and figures. Only this package uses matplotlib, which it imports lazily."""
