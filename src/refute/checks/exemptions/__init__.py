"""`refute exemptions`: every escape hatch in one view, and the policies on them."""
