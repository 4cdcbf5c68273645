"""Collections serve documents, rankers rank and explain them, and an `Engine` joins the two."""
