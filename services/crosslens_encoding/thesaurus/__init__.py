"""What the terms of a collection look like, after iLike (Chen et al., 2010). `docs/searching/thesaurus.md` has the method."""
