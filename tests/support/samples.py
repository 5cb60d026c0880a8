"""Tiny projects that several topics need."""

# The product is pinned, and the boundary is not.
SHOP = {
    "shop.py": """
        def cost(price, count):
            return price * count

        def ships_free(total):
            return total >= 50
    """,
    "test_shop.py": """
        from shop import cost, ships_free

        def test_cost():
            assert cost(7, 3) == 21

        def test_shipping():
            assert ships_free(500) is True
            assert ships_free(1) is False
    """,
}
SHOP_OPERATORS = ("arithmetic", "comparison-boundary")

# Its tests are meant to pin `n * 2`, and to run `n + 9` without looking at the result.
CALC = """
    def double(n):
        return n * 2

    def shifted(n):
        return n + 9
"""


def calc_tests(module="calc"):
    """Slow enough that refute guesses at killers and passes over tests."""
    return f"""
        import time
        from {module} import double, shifted

        def test_double():
            time.sleep(0.015)
            assert double(5) == 10

        def test_shifted():
            time.sleep(0.015)
            shifted(5)
    """


def verdicts_on_calc(run):
    return run.verdict("n * 2"), run.verdict("n + 9")
