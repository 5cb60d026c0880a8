"""Finding, in the one observed run, the tests in which a mutant never gives a different value.

Such a test runs just as it would without the mutant, so it need not run. The mutated expression is
worked out beside the real one, by an evaluator that gives up on anything that could have an effect.
Giving up counts as a difference.
"""
