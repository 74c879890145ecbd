"""What lru_cache.pl asks of the model's code, which is the module `solution`."""

from solution import LRUCache


def filled(*keys):
    cache = LRUCache(2)
    for key in keys:
        cache.put(key, key.upper())
    return cache


def test_an_absent_key_gives_minus_one():
    assert filled().get("a") == -1


def test_the_oldest_key_is_evicted():
    cache = filled("a", "b", "c")
    assert [cache.get(key) for key in "abc"] == [-1, "B", "C"]


def test_reading_a_key_keeps_it():
    cache = filled("a", "b")
    cache.get("a")
    cache.put("c", "C")
    assert [cache.get(key) for key in "abc"] == ["A", -1, "C"]


def test_writing_a_key_again_keeps_it_and_changes_its_value():
    cache = filled("a", "b")
    cache.put("a", "new")
    cache.put("c", "C")
    assert [cache.get(key) for key in "abc"] == ["new", -1, "C"]
