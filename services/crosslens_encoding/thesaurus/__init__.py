"""What the terms of a collection look like, after iLike (Chen et al., 2010). See `docs/searching/thesaurus.md`."""
