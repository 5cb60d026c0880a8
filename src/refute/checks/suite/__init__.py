"""Is the suite green only in this order, on this machine, in this checkout?"""
