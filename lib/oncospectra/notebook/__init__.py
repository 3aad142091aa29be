"""Interactive notebook output: panels, their controls, and their rendering."""
