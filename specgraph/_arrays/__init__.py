"""Small algorithms on arrays, shared by the layers above."""
