% The model writes a class until its tests pass. They run in a sandbox, and each failure is shown
% to the next attempt. The first code that passes is `verified`, with no vote.
%
%   orlog query examples/lru_cache/lru_cache.pl "lru_cache(Code)"

lru_cache(Code) :-
    @("'Code' is a Python class LRUCache(capacity), built on collections.OrderedDict. \c
       get(key) returns the value, or -1 if the key is absent. put(key, value) stores a value \c
       and, when over capacity, evicts the least recently used key",
      [Code : text, verify(python_passes(Code, file("cache_tests.py")))]).

:- example(lru_cache(_), true).
:- example(lru_cache("class LRUCache: pass"), false).
