"""`refute lint`: do scripts, workflows or tests hide a failure?"""
