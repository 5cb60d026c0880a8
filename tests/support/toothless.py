"""One small project with many tests. The end of a test's name says what must be found of it."""

SHOP = """
    import enum

    REPLY_TYPE = 20
    PINNED = 7
    LIMIT = 5
    NOT_FOUND = -1
    RATES = {"gold": 3}

    class Colour(enum.Enum):
        RED = 1

    def reply(body):
        return (REPLY_TYPE, len(body) + 6)

    def version():
        return PINNED

    def clamp(n):
        return min(n, LIMIT)

    def find():
        return NOT_FOUND

    def colour():
        return Colour.RED

    def rate(name):
        return RATES[name]

    def double(n):
        return n * 2

    def halve(n):
        return n // 2

    def tax(n):
        return n // 5

    def gross(n):
        return n + tax(n)

    def fee(n):
        return n + 11

    def total(cart):
        return sum(cart.items) + 1

    def require(n):
        if n < 0:
            raise ValueError(n)

    def nothing():
        return []

    def ping():
        len("")

    class Cart:
        def __init__(self):
            self.items = []

        def add(self, item):
            self.items.append(item)

        def is_empty(self):
            return not self.items
"""
TESTS = """
    import threading
    import unittest
    from unittest import mock

    import pytest
    import shop
    from helpers import same
    from shop import REPLY_TYPE as KIND

    def test_runs_hollow():
        shop.double(4)

    @pytest.mark.parametrize("n", [1, 2, 3])
    def test_cases_hollow(n):
        assert shop.double(n) == 2 or True

    def test_swallowed_hollow():
        try:
            assert shop.double(4) == 8
        except Exception:
            pass

    def test_state_hollow():
        shop.Cart().add("tea")

    def test_uncalled_hollow():
        cart = shop.Cart()
        cart.add("tea")
        assert cart.is_empty

    def test_in_a_thread_hollow():
        def work():
            assert shop.double(4) == 8
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()

    class Inherited:
        def test_inherited_hollow(self):
            self.assertTrue(shop.double(self.n) or 1)

    class TestOne(Inherited, unittest.TestCase):
        n = 4

    class TestTwo(Inherited, unittest.TestCase):
        n = 5

    def test_helper_sound():
        same(shop.double(4), 8)

    def test_raise_sound():
        if shop.double(4) != 8:
            raise RuntimeError

    def test_mock_sound():
        sink = mock.Mock()
        sink(shop.double(4))
        sink.assert_called_once_with(8)

    def test_library_sound():
        import ipaddress
        ipaddress.IPv4Address(shop.double(1) - 2)

    @pytest.fixture
    def cart():
        yield (cart := shop.Cart())
        assert cart.items == ["tea"]

    def test_fixture_sound(cart):
        cart.add("tea")

    def test_zero_sound():
        shop.require(0)

    def test_negative_sound():
        with pytest.raises(ValueError):
            shop.require(-1)

    def test_no_wrong_value_sound():
        shop.ping()

    @pytest.fixture
    def benchmark():
        return lambda function, *arguments: function(*arguments)

    def test_speed_sound(benchmark):
        benchmark(shop.double, 4)

    @pytest.mark.xfail
    def test_expected_failure_sound():
        shop.double(4)

    def test_constant_circular():
        expected = (KIND, 8)
        same(shop.reply(b"ab"), expected)

    @pytest.mark.parametrize(("name", "expected"), [("gold", shop.RATES["gold"])])
    def test_table_circular(name, expected):
        assert shop.rate(name) == expected

    def test_second_call_circular():
        expected = shop.fee(3)
        assert shop.fee(3) == expected

    def test_other_call_circular():
        assert shop.gross(100) == 100 + shop.tax(100)

    def test_pinned_sound():
        assert shop.version() == shop.PINNED

    def test_pins_sound():
        assert shop.PINNED == 7

    def test_input_sound():
        assert shop.clamp(shop.LIMIT + 9) == shop.LIMIT

    def test_sentinel_sound():
        assert shop.find() == shop.NOT_FOUND

    def test_member_sound():
        assert shop.colour().value == shop.Colour.RED.value

    def test_there_and_back_sound():
        assert shop.halve(shop.double(6)) == 6

    def test_is_deterministic_sound():
        assert shop.fee(3) == shop.fee(3)

    def test_either_order_sound():
        one, other = shop.Cart(), shop.Cart()
        one.add(1), one.add(2), other.add(2), other.add(1)
        assert shop.total(one) == shop.total(other)

    def test_loop_empty():
        for item in shop.nothing():
            assert item > 0

    def test_all_empty():
        assert all(item > 0 for item in shop.nothing())

    def test_all_sound():
        assert all(item > 0 for item in [shop.double(4)])

    @pytest.mark.parametrize("items", [[], [4]])
    def test_one_case_has_items_sound(items):
        for item in items:
            assert shop.double(item) == 8

    def test_branch_unreached():
        if shop.nothing():
            assert shop.double(1) == 2

    def test_after_the_error_unreached():
        with pytest.raises(ValueError):
            shop.require(-1)
            assert shop.double(1) == 2

    def test_thread_died():
        thread = threading.Thread(target=shop.require, args=[-1])
        thread.start()
        thread.join()
        assert shop.double(1) == 2
"""
HELPERS = """
    def same(actual, expected):
        assert actual == expected
"""
FILES = {"shop.py": SHOP, "test_shop.py": TESTS, "tests/helpers.py": HELPERS}
FILES["pytest.ini"] = "[pytest]\npythonpath = tests\n"
