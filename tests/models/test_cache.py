from loopback import Loopback
from orlog import Engine


def test_a_cache_of_identical_requests_cannot_turn_one_sample_into_a_vote():
    cache = {}

    def cached(body):
        return cache.setdefault(repr(body["messages"]), "no" if cache else "yes")

    with Loopback(cached) as server:
        engine = Engine(text="""p :- @("It holds").""", model="any", base_url=server.url)
        assert (engine.query("p").status, len(cache)) == ("false", 5)
