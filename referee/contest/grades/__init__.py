"""Where each student stands: the class list and the grades."""
