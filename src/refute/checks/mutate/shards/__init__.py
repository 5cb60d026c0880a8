"""`--shard K/N` and `refute merge`: one run, split over the jobs of a CI matrix."""
