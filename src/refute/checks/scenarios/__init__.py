"""Does the deployed thing keep its promise to a stranger?"""
