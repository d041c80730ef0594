"""Things for the coach to look at. A flag is evidence, never a penalty."""
